// SIFT descriptors at any points, with the colours around them. Stored models hold these, so a
// change to any number here needs a new model format.
#pragma once

#include "image/image.h"

namespace vseg {

// 4 x 4 cells of 8 orientations, then the Lab colour at the centre and in each quadrant.
inline constexpr int kGradientLength = 128;
inline constexpr int kDescriptorLength = kGradientLength + 15;

// One row for each row of `points`, which holds x and y. Patches are upright and 16 pixels wide,
// and repeat the image's border. Cells are shared between patches, which makes dense points cheap.
Image<float> describe(ColourView lab, ImageView<const std::int32_t> points);

}  // namespace vseg
