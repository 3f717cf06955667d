// All that the engine knows of one object.
#pragma once

#include <memory>

#include "engine/outline/outline.h"

namespace vseg {

struct Track {
  Track(int label, const std::shared_ptr<Sighting>& seen)
      : label(label), extent(*seen), palette(seen->palette), last(seen) {}

  // `seen` may be null. It is `in_contact` if it shares a blob or a box with another.
  void learn(const std::shared_ptr<Sighting>& seen, bool in_contact);
  // The same from what its outline has cut out, which learns too.
  void learn_from_outline(const Moment& moment, bool in_contact);
  // Drops the running means, which hold a part that has just left.
  void start_afresh(const std::shared_ptr<Sighting>& seen);
  // Takes in a part that has joined it. `seen` shows the two together.
  void extend_to(const std::shared_ptr<Sighting>& seen);

  int label;  // what its pixels are painted with
  Extent extent;
  Palette palette;
  std::shared_ptr<Sighting> last;
  int frames = 1;  // in which it was seen
  int unseen = 0;  // frames since the last of those
  // It is known to be an object, and so keeps its claims while it is hidden.
  bool confirmed = false;
  // With one, it cuts itself out. Without, it has the pixels that its source proposes.
  std::shared_ptr<Outline> outline;
};

using Tracks = std::vector<Track*>;

// Moves each lost track with an outline to where it shows in the frame, if it does.
void redetect(const Moment& moment, const Tracks& tracks);

}  // namespace vseg
