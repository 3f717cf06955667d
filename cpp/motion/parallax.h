#pragma once

#include "motion/flow_samples.h"
#include "motion/options.h"

namespace vseg {

// Finds the parallax that is left in the samples' flow once the main surface has `moved` them.
// Its range stays small unless much of the frame's rim shows it, since any one rigid mover also
// fits an epipole. `tolerance` is the flow's error in pixels. A camera that is `advancing` is sure
// to see parallax.
Parallax fit_parallax(const FlowSamples& samples, const Vectors& moved, float tolerance,
                      bool advancing, const CameraOptions& options);

}  // namespace vseg
