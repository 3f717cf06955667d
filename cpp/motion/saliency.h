// How far a pixel's colour or motion sets it off from the frame's rim, which is mostly background.
#pragma once

#include "image/image.h"

namespace vseg {

// 1 in the outer band of a frame, and 0 within.
Image<float> rim_band(int height, int width);

// The value below which `share` of the pixels on `rim` lie.
float rim_quantile(FloatView image, FloatView rim, float share);

// The minimum barrier distance from those pixels of the frame's edge that are not `moving`.
// With `dynamic` at 1, moving ones count too, and the ridge between two such areas is levelled.
Image<float> edge_barrier(ColourView lab, FloatView moving, float dynamic);

// From 0 to 1: whether a jump in velocity, as great as a pixel's own speed, parts it from the
// frame's edge, where that is clear of `movers`.
Field enclosure(FloatView dx, FloatView dy, ByteView movers);

// From 0 to 2: the log of how much rarer each pixel's colour is on `rim` than in the frame.
Image<float> colour_rarity(ColourView lab, FloatView rim);

}  // namespace vseg
