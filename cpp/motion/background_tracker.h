#pragma once

#include <vector>

#include "image/image.h"
#include "motion/background_motion.h"
#include "trajectories/dense_tracker.h"
#include "trajectories/online_grouper.h"

namespace vseg {

// Follows the background through a shot. Each motion group of the dense tracks proposes a motion,
// and the one that explains most of the frame, its rim above all, is refined.
class BackgroundTracker {
 public:
  // `grey` is the shot's first frame. Sides are 32 pixels or more. Pixels that are
  // `ignored` have no say in the background's motion.
  BackgroundTracker(ByteView grey, ByteView ignored, int most_groups);

  // Moves on to the frame `grey`; `forward` leads into it and `backward` leads back.
  BackgroundMotion advance(ByteView grey, FlowView forward, FlowView backward);

  int height() const { return ignored_.height(); }
  int width() const { return ignored_.width(); }
  const TrackStore& tracks() const { return tracker_.store(); }
  const OnlineGrouper& grouper() const { return grouper_; }

 private:
  Image<std::uint8_t> ignored_, previous_;
  DenseTracker tracker_;
  OnlineGrouper grouper_;
  SurfaceMotion last_;
  // On the sample grid: how steadily each place has left the background's motion, from 0 to 1.
  Image<float> strayed_;
};

}  // namespace vseg
