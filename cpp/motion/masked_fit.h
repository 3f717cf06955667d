// The background's motion, where it is known which pixels are objects.
#pragma once

#include "image/image.h"

namespace vseg {

struct BackgroundFlow {
  Image<float, 2> flow;  // what the flow would be if the frame showed only background
  float noise;           // pixels: the median distance of the background's flow from that
};

// A robust quadratic fit to `flow`, which lies on `grey`, outside `objects`. `reverse` leads back.
// Sides are 32 pixels or more.
BackgroundFlow fit_background(ByteView grey, FlowView flow, FlowView reverse, ByteView objects);

}  // namespace vseg
