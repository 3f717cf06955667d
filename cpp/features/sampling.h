// Moving values between windows of a frame that differ in place and scale.
#pragma once

#include <vector>

#include "image/warp.h"

namespace vseg {

// Each of these gives its first argument at the samples of another window. The border repeats.
Field resample(FloatView field, const Placement& placement, int height, int width);
// The flow is counted in the new samples.
Flow resample(FlowView flow, const Placement& placement, int height, int width);
// The mean over each sample's area.
Colours resample(ColourView image, const Placement& placement, int height, int width);
Field resample(ByteView mask, const Placement& placement, int height, int width);

// The weighted mean of `flow` over a few cells of `cell` samples, which is even, or from further
// off where the weights are 0.
Flow spread_flow(FlowView flow, FloatView weights, int cell);

// Each field, all of one size of at least 2 x 2, where `flow` takes the samples of another
// window. It is 0 beyond the fields.
std::vector<Field> pull(const std::vector<FloatView>& fields, const Placement& placement,
                        FlowView flow);

// For each flow, the Lab distance from each sample to the point of `other` to which that flow and
// `shift` take it. All have one size, of at least 2 x 2.
std::vector<Field> mismatches(ColourView lab, ColourView other, std::array<float, 2> shift,
                              const std::vector<FlowView>& flows);

}  // namespace vseg
