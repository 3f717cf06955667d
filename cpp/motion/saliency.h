// How far a pixel's colour or motion sets it off from the frame's rim, which is mostly background.
#pragma once

#include "image/image.h"

namespace vseg {

// 1 in the outer band of a frame, and 0 within.
Image<float> rim_band(int height, int width);

// The value below which `share` of the pixels on `rim` lie.
float rim_quantile(FloatView image, FloatView rim, float share);

// The pixels of the frame's edge that are not `excluded`.
Mask edge_seeds(ByteView excluded);

// From near 0 to 1: the barrier of colour between each pixel and the `seeds`, as a share of that of
// the `movers`, which is low in dull footage.
Field distinctness(ColourView lab, ByteView seeds, FloatView movers);

// From 0 to 1: whether a jump in velocity, as great as its own speed, parts a pixel from the
// `seeds`.
Field enclosure(FloatView dx, FloatView dy, ByteView seeds);

// From 0 to 2: the log of how much rarer each pixel's colour is on `rim` than in the frame.
Image<float> colour_rarity(ColourView lab, FloatView rim);

}  // namespace vseg
