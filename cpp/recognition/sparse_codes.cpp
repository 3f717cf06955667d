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

// Gram-Schmidt keeps the chosen atoms as orthonormal `axes` times the upper `triangle`.
void pursue(const float* feature, FloatView atoms, const FeatureBlocks& blocks, int used,
            std::vector<float>& products, float* code) {
  float residual[kFeatureLength], axes[kMostAtomsInCode][kFeatureLength];
  float triangle[kMostAtomsInCode][kMostAtomsInCode], weights[kMostAtomsInCode];
  int chosen[kMostAtomsInCode], count = 0;
  std::copy_n(feature, kFeatureLength, residual);
  for (; count < used; ++count) {
    const RoundedFeature rounded(residual);
    for (int block = 0; block < blocks.blocks(); ++block) {
      blocks.multiply(block, rounded, &products[block * kBlockWidth]);
    }
    const int best = place_of_largest(products.data(), atoms.height,
                                      [](float product) { return std::abs(product); });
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
  FeatureBlocks blocks(atoms.height);
  for (int atom = 0; atom < atoms.height; ++atom) blocks.set(atom, RoundedFeature(atoms.row(atom)));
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
