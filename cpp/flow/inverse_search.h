// Dense optical flow by inverse search, after Kroeger et al. (ECCV 2016).
#pragma once

#include "image/image.h"

namespace vseg {

inline constexpr int kPatchStride = 6;  // pixels: a closer one adds little

// Where each pixel of the grey image `first` lies in `second`, relative to its own place. Patches
// of 8 x 8 pixels lie `stride` apart, from 1 to 8. Sides are 8 pixels or more.
Image<float, 2> dense_flow(ByteView first, ByteView second, int stride = kPatchStride);

}  // namespace vseg
