#pragma once

#include "image/image.h"

namespace vseg {

// From sRGB to CIE Lab in 8 bits, as OpenCV scales it: 2.55 L, a + 128 and b + 128.
Colours to_lab(ColourView rgb);

}  // namespace vseg
