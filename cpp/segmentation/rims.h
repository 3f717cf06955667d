#pragma once

#include <map>

#include "image/image.h"

namespace vseg {

// For each of the `labels`, which do not touch, unless it fills the image: the mean range of `lab`,
// summed over its channels, in the 3 x 3 pixels around those of its rim.
std::map<std::int32_t, float> rim_contrasts(LabelView labels, ColourView lab);

}  // namespace vseg
