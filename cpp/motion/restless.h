#pragma once

#include "image/image.h"

namespace vseg {

// How surely each pixel lies in restless background, such as water, foliage or a crowd: an area
// that stirs without being solid, and that runs along a long stretch of the frame's edge. A limb
// is not solid either, but it meets the edge briefly or beside its body.
// `stirring`, `solid` and the result are from 0 to 1.
Image<float> restless_background(FloatView stirring, FloatView solid);

}  // namespace vseg
