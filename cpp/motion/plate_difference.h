// Judging a frame against the colours of the background.
#pragma once

#include <array>

#include "image/fast_math.h"
#include "image/image.h"
#include "motion/options.h"

namespace vseg {

struct PlateColours {
  std::array<Image<float>, 3> mean;  // Lab
  Image<float> variance;             // of squared_distance() from the mean
};

// 8-bit Lab stretches lightness, so it counts half.
inline float squared_distance(float lightness, float a, float b) {
  return square(lightness / 2) + square(a) + square(b);
}

// The options for a frame that may be dull or grey: fog and darkness shrink every difference.
PlateOptions scaled_to_contrast(PlateOptions options, ColourView lab);

// Log-odds that something covers the background.
Image<float> difference_odds(const PlateColours& plate, ColourView lab,
                             const PlateOptions& options);

// 1 on the pixels that differ, by `odds`, because an object has left its picture in the plate.
// The outline of such a ghost shows in the plate and not in the frame.
Image<std::uint8_t> find_ghosts(const PlateColours& plate, ColourView lab, FloatView odds,
                                const PlateOptions& options);

}  // namespace vseg
