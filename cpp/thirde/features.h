// The pixel features of Thirde (2007), chapter 3. Each spans about 100 units, as lightness does,
// so that one kernel bandwidth suits them all.
#pragma once

#include "image/image.h"

namespace vseg::thirde {

enum class ColourSpace { kRgb, kYuv, kXyi, kLab };

Image<float, 3> colour_features(ColourView rgb, ColourSpace space);

// Blobworld's anisotropy times contrast, and contrast, at the scale where polarity settles.
Image<float, 2> texture_features(ColourView rgb);

// How far flow can be trusted, from 0 on plain areas and straight edges to 1 on corners.
Image<float> flow_confidence(ColourView rgb);

}  // namespace vseg::thirde
