#pragma once

#include "evidence/flow_samples.h"

namespace vseg {

// Finds the parallax in `rest`, the samples' flow less the main surface's motion. Its range stays
// empty unless much of the frame's rim shows it, since any one rigid mover also fits an epipole.
// `tolerance` is the flow's error and `speed` the main surface's, both in pixels.
Parallax fit_parallax(const FlowSamples& samples, const Vectors& rest,
                      const Eigen::ArrayXf& weights, float tolerance, float speed);

}  // namespace vseg
