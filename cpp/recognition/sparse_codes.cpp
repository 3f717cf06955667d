#include "recognition/sparse_codes.h"

#include <cmath>

#include "image/simd.h"

namespace vseg {
namespace {

// An atom that adds less than this length to the span of those chosen would get a wild weight.
constexpr float kLeastNewLength = 1e-3f;

void subtract(float* from, float factor, const float* vector) {
  for (int i = 0; i < kFeatureLength; ++i) from[i] -= factor * vector[i];
}

// The first of the largest size. Two passes vectorise, where one would not.
int place_of_largest(const float* values, int count) {
  float largest = 0;
#pragma omp simd reduction(max : largest)
  for (int i = 0; i < count; ++i) {
    const float size = std::abs(values[i]);
    largest = size > largest ? size : largest;
  }
  int place = count - 1;
#pragma omp simd reduction(min : place)
  for (int i = 0; i < count; ++i) {
    const int own = std::abs(values[i]) == largest ? i : count;
    place = own < place ? own : place;
  }
  return place;
}

// Gram-Schmidt keeps the chosen atoms as orthonormal `axes` times the upper `triangle`.
void pursue(const float* feature, FloatView atoms, const FeatureBlocks& blocks, int used,
            std::vector<float>& products, float* code) {
  float residual[kFeatureLength], axes[kMostAtomsInCode][kFeatureLength];
  float triangle[kMostAtomsInCode][kMostAtomsInCode], weights[kMostAtomsInCode];
  int chosen[kMostAtomsInCode], count = 0;
  std::copy_n(feature, kFeatureLength, residual);
  for (; count < used; ++count) {
    std::fill(products.begin(), products.end(), 0.f);
    blocks.add_all(residual, products.data());
    const int best = place_of_largest(products.data(), atoms.height);
    float* axis = axes[count];
    std::copy_n(atoms.row(best), kFeatureLength, axis);
    for (int k = 0; k < count; ++k)
      subtract(axis, triangle[k][count] = dot(axes[k], axis), axes[k]);
    const float length = triangle[count][count] = std::sqrt(dot(axis, axis));
    if (!(length > kLeastNewLength)) break;
    for (int i = 0; i < kFeatureLength; ++i) axis[i] /= length;
    subtract(residual, weights[count] = dot(axis, residual), axis);
    chosen[count] = best;
  }
  for (int k = count - 1; k >= 0; --k) {
    for (int later = k + 1; later < count; ++later)
      weights[k] -= triangle[k][later] * weights[later];
    code[chosen[k]] = weights[k] /= triangle[k][k];
  }
}

}  // namespace

Image<float> sparse_codes(FloatView features, FloatView atoms, int used) {
  FeatureBlocks blocks(FeatureBlocks::blocks_for(atoms.height));
  for (int atom = 0; atom < atoms.height; ++atom) blocks.set(atom, atoms.row(atom));
  std::vector<float> products(blocks.blocks() * kBlockWidth);
  Image<float> codes(features.height, atoms.height);
  vectorised([&] {
    for (int i = 0; i < features.height; ++i) {
      pursue(features.row(i), atoms, blocks, used, products, &codes(i, 0));
    }
  });
  return codes;
}

}  // namespace vseg
