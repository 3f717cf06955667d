// What the core knows of one object: where it is and what it looks like.
#pragma once

#include <memory>

#include "engine/outline/outline.h"

namespace vseg {

struct Track {
  Track(int label, const std::shared_ptr<Sighting>& seen)
      : label(label), extent(*seen), palette(seen->palette), last(seen) {}

  // `seen` may be null. If a contest has `placed` it among others, the mask may be partly theirs.
  void learn(const std::shared_ptr<Sighting>& seen, bool placed);
  // The same from what its outline has cut out, which learns too.
  void learn_from_outline(const Moment& moment, bool placed);
  // Takes the shape of `seen` at once, as when a part has left it or joined it.
  void reshape(const std::shared_ptr<Sighting>& seen);

  int label;  // what its pixels are painted with
  Extent extent;
  Palette palette;
  std::shared_ptr<Sighting> last;
  int frames = 0;  // in which it was seen
  int unseen = 0;  // frames since the last of those
  // With one, it cuts itself out. Without, it has the pixels that it wins of the proposals.
  std::shared_ptr<Outline> outline;
};

using Tracks = std::vector<Track*>;

// Moves each lost track with an outline to where it shows in the frame, if it does.
void redetect(const Moment& moment, const Tracks& tracks);

}  // namespace vseg
