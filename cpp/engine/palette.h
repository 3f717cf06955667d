// An object's colours, as a histogram for each of its top, middle and bottom.
#pragma once

#include "engine/shape.h"

namespace vseg {

inline constexpr int kPaletteBands = 3, kPaletteSide = 8;

// The share of the object's pixels in each band and colour bin.
using Palette =
    Eigen::Array<float, kPaletteBands, kPaletteSide * kPaletteSide * kPaletteSide, Eigen::RowMajor>;

int palette_bin(const std::uint8_t* lab);

// The band of an object in which the height `y` lies.
int palette_band(const Shape& shape, double y);

// `lab` and `mask`, whose shape is given, lie on `window`.
Palette palette_of(ColourView lab, ByteView mask, const Window& window, const Shape& shape);

}  // namespace vseg
