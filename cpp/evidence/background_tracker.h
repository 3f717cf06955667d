#pragma once

#include <vector>

#include "common/image.h"
#include "evidence/background_motion.h"
#include "motion/online_grouper.h"
#include "tracks/dense_tracker.h"

namespace vseg {

// Follows the background through a shot. Each motion group of the dense tracks proposes a motion,
// and the one that explains most of the frame, its rim above all, is refined.
class BackgroundTracker {
 public:
  // `grey` is the shot's first frame. Sides are 32 pixels or more.
  explicit BackgroundTracker(ByteView grey);

  // Moves on to the frame `grey`; `forward` leads into it and `backward` leads back.
  BackgroundMotion advance(ByteView grey, FlowView forward, FlowView backward);

  int height() const { return height_; }
  int width() const { return width_; }
  const TrackStore& tracks() const { return tracker_.store(); }
  const OnlineGrouper& grouper() const { return grouper_; }

 private:
  int height_, width_;
  DenseTracker tracker_;
  OnlineGrouper grouper_;
  SurfaceMotion last_;
  // On the sample grid: how steadily each place has left the background's motion, from 0 to 1.
  Image<float> strayed_;
};

}  // namespace vseg
