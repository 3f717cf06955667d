#pragma once

#include "recognition/features.h"

namespace vseg {

inline constexpr int kMostAtomsInCode = 8;

// The coefficients with which `used` rows of `atoms`, each of unit length, best add up to each
// feature, by orthogonal matching pursuit. One row for each feature, one column for each atom.
Image<float> sparse_codes(FloatView features, FloatView atoms, int used);

}  // namespace vseg
