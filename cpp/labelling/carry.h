// Moving per-pixel values from one frame to its neighbour along the flow.
#pragma once

#include "image/warp.h"

namespace vseg {

// The value of `field`, which lies on the other frame, at the point where `flow` takes each pixel.
Image<float> carry(FloatView field, FlowView flow);

// The same for ids, from the nearest pixel. Pixels that flow out of the frame get 0.
Image<std::int32_t> carry(LabelView labels, FlowView flow);

// How far each pixel ends from its start after `flow` and then `reverse`, in pixels. It is large
// where the pixel is hidden in the other frame, and kLeftFrame where it flows out of it.
// `flow` may lie on a window of the frame, and then it and the result count the window's samples.
Image<float> round_trip_error(FlowView flow, FlowView reverse, const Placement& window = {});

inline constexpr float kLeftFrame = 1000;

}  // namespace vseg
