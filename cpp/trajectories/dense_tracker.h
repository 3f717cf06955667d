// Dense point tracks from optical flow, by the rules of Sundaram, Brox and Keutzer (2010).
#pragma once

#include <optional>

#include "image/image.h"
#include "trajectories/track_store.h"

namespace vseg {

// For each frame: advance(), unless it is the first, then seed().
class DenseTracker {
 public:
  struct Options {
    int spacing = 8;   // pixels between seeds
    int history = 16;  // frames that the store keeps
    // Least gradient in a seed's weakest direction, in grey levels a pixel. Sensor noise and
    // compression give about half of this.
    float min_structure = 1.f;
  };

  explicit DenseTracker(Options options);

  // Moves the tracks into the next frame. `forward` leads there from the current frame and
  // `backward` leads back. A track ends where it leaves the image, where the two flows disagree,
  // on a motion boundary, and where older tracks crowd it.
  // Without `backward`, nothing notices that a point is hidden.
  void advance(FlowView forward, std::optional<FlowView> backward);

  // Starts a track in each empty cell of the grid where the current frame has structure.
  void seed(ByteView grey);

  const TrackStore& store() const { return store_; }

 private:
  Options options_;
  TrackStore store_;
};

}  // namespace vseg
