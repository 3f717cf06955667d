// Turns a hard mask into a soft alpha that follows the image's edges.
//
// Near its edge, a pixel is taken as a blend of the object's and the background's colours nearby.
// Its place on the line between the two is its alpha, as far as the two are distinct and plain.
#pragma once

#include "rendering/painting.h"

namespace vseg {

// The alpha, which is soft only on `edge`: the pixels within `band` of the mask's outline. Those
// of the image lose the background's tint.
Image<std::uint8_t> unmix_edge(Canvas image, ByteView mask, ByteView edge, int band);

}  // namespace vseg
