#pragma once

#include <Eigen/Core>
#include <vector>

#include "image/image.h"
#include "motion/background_motion.h"
#include "motion/options.h"
#include "trajectories/dense_tracker.h"
#include "trajectories/online_grouper.h"

namespace vseg {

// Follows the background through a shot. Each motion group of the dense tracks proposes a motion,
// and the one that explains most of the frame is refined.
class BackgroundTracker {
 public:
  // `grey` is the shot's first frame. Sides are 32 pixels or more.
  BackgroundTracker(ByteView grey, int most_groups, const CameraOptions& options);

  // Moves on to the frame `grey`; `forward` leads into it and `backward` leads back. Pixels that
  // are `ignored` have no say in the background's motion.
  BackgroundMotion advance(ByteView grey, FlowView forward, FlowView backward, ByteView ignored);

  int height() const { return previous_.height(); }
  int width() const { return previous_.width(); }
  const TrackStore& tracks() const { return tracker_.store(); }
  const OnlineGrouper& grouper() const { return grouper_; }

 private:
  CameraOptions options_;
  Image<std::uint8_t> previous_;
  DenseTracker tracker_;
  OnlineGrouper grouper_;
  SurfaceMotion last_;
  Eigen::Vector2f drift_ = Eigen::Vector2f::Zero();  // mean pan and stretch over `frames_`
  int frames_ = 0;
};

}  // namespace vseg
