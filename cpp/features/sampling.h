// Moving values between windows of a frame that differ in place and scale.
#pragma once

#include <vector>

#include "image/image.h"

namespace vseg {

// Column x of one window lies at column start[0] + scale[0] * x of another; rows likewise.
struct Placement {
  std::array<float, 2> start, scale;
};

// `flow` at the samples of another window, and counted in those. The border repeats.
Image<float, 2> resample_flow(FlowView flow, const Placement& placement, int height, int width);

// The weighted mean of `flow` over a few cells of `cell` samples, which is even, or from further
// off where the weights are 0.
Image<float, 2> spread_flow(FlowView flow, FloatView weights, int cell);

// Each field, all of one size of at least 2 x 2, where `flow` takes the samples of another
// window. It is 0 beyond the fields.
std::vector<Image<float>> pull(const std::vector<FloatView>& fields, const Placement& placement,
                               FlowView flow);

// For each flow, the Lab distance from each sample to the point of `other` to which that flow and
// `shift` take it. All have one size, of at least 2 x 2.
std::vector<Image<float>> mismatches(ColourView lab, ColourView other, std::array<float, 2> shift,
                                     const std::vector<FlowView>& flows);

}  // namespace vseg
