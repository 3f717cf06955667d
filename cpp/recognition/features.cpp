#include "recognition/features.h"

#include <cmath>
#include <cstring>
#include <limits>

#include "image/simd.h"

#ifdef VSEG_HAS_AVX2_PATH
#include <immintrin.h>
#endif

namespace vseg {
namespace {

constexpr int kMostSteps = 8191;
static_assert(std::int64_t{kFeatureLength} * kMostSteps * kMostSteps <= INT32_MAX);

void multiply_portably(const FeatureBlocks::Block& block, const RoundedFeature& feature,
                       float* products) {
  std::int32_t sums[kBlockWidth] = {};
  for (int i = 0; i < kFeatureLength / 2; ++i) {
    const std::int16_t first = feature.steps[2 * i], second = feature.steps[2 * i + 1];
#pragma omp simd
    for (int j = 0; j < kBlockWidth; ++j) {
      sums[j] += first * block.pairs[i][j][0] + second * block.pairs[i][j][1];
    }
  }
  for (int j = 0; j < kBlockWidth; ++j) {
    products[j] = float(sums[j]) * (feature.step * block.step[j]) + block.offset[j];
  }
}

#ifdef VSEG_HAS_AVX2_PATH
// GCC does not find the instruction that multiplies and adds pairs.
__attribute__((target("avx2"))) void multiply_with_avx2(const FeatureBlocks::Block& block,
                                                        const RoundedFeature& feature,
                                                        float* products) {
  constexpr int kLanes = 8, kVectors = kBlockWidth / kLanes;
  __m256i sums[kVectors] = {};
#pragma GCC unroll 2
  for (int i = 0; i < kFeatureLength / 2; ++i) {
    std::int32_t pair;
    std::memcpy(&pair, &feature.steps[2 * i], sizeof pair);
    const auto* row = reinterpret_cast<const __m256i*>(block.pairs[i]);
    for (int j = 0; j < kVectors; ++j) {
      sums[j] = _mm256_add_epi32(sums[j], _mm256_madd_epi16(_mm256_set1_epi32(pair), row[j]));
    }
  }
  for (int j = 0; j < kVectors; ++j) {
    const __m256 step = feature.step * _mm256_load_ps(block.step + j * kLanes);
    const __m256 offset = _mm256_load_ps(block.offset + j * kLanes);
    _mm256_storeu_ps(products + j * kLanes, _mm256_cvtepi32_ps(sums[j]) * step + offset);
  }
}
#endif

// `vector` times `Length` rows of kFeatureLength columns, added to `sums`. Each column is summed in
// order in its own vector lane, so every instruction set gives the same result.
template <int Length>
void add_products(const float* vector, const float* rows, float* sums) {
  // With the loop over lanes outside, compilers keep the sums in registers.
  constexpr int kLanes = kFeatureLength / 4;
#pragma omp simd
  for (int j = 0; j < kLanes; ++j) {
    float a = sums[j], b = sums[j + kLanes], c = sums[j + 2 * kLanes], d = sums[j + 3 * kLanes];
#pragma GCC unroll 32
    for (int i = 0; i < Length; ++i) {
      const float factor = vector[i], *row = rows + i * kFeatureLength + j;
      a += factor * row[0], b += factor * row[kLanes];
      c += factor * row[2 * kLanes], d += factor * row[3 * kLanes];
    }
    sums[j] = a, sums[j + kLanes] = b, sums[j + 2 * kLanes] = c, sums[j + 3 * kLanes] = d;
  }
}

}  // namespace

RoundedFeature::RoundedFeature(const float* feature) {
  float largest = std::numeric_limits<float>::epsilon();
#pragma omp simd reduction(max : largest)
  for (int i = 0; i < kFeatureLength; ++i) largest = larger(std::abs(feature[i]), largest);
  step = largest / kMostSteps;
  const float scale = kMostSteps / largest;
#pragma omp simd
  for (int i = 0; i < kFeatureLength; ++i) {
    steps[i] = std::int16_t(int(feature[i] * scale + std::copysign(0.5f, feature[i])));
  }
}

float RoundedFeature::squared_length() const {
  std::int32_t sum = 0;
  for (const std::int16_t each : steps) sum += each * each;
  return float(sum) * (step * step);
}

FeatureBlocks::Block::Block() {
  std::fill_n(offset, kBlockWidth, -std::numeric_limits<float>::infinity());
}

void FeatureBlocks::set(int slot, const RoundedFeature& feature, float offset) {
  Block& block = blocks_[slot / kBlockWidth];
  const int column = slot % kBlockWidth;
  for (int i = 0; i < kFeatureLength; ++i) block.pairs[i / 2][column][i % 2] = feature.steps[i];
  block.step[column] = feature.step, block.offset[column] = offset;
}

void FeatureBlocks::multiply(int block, const RoundedFeature& feature, float* products) const {
#ifdef VSEG_HAS_AVX2_PATH
  if (simd_enabled()) return multiply_with_avx2(blocks_[block], feature, products);
#endif
  multiply_portably(blocks_[block], feature, products);
}

Image<float> project(FloatView descriptors, FloatView basis) {
  constexpr int kStretch = 8;
  Image<float> features(descriptors.height, kFeatureLength);
  vectorised([&] {
    for (int i = 0; i < descriptors.height; ++i) {
      int at = 0;
      for (; at + kStretch <= descriptors.width; at += kStretch) {
        add_products<kStretch>(&descriptors(i, at), basis.row(at), &features(i, 0));
      }
      for (; at < descriptors.width; ++at) {
        add_products<1>(&descriptors(i, at), basis.row(at), &features(i, 0));
      }
    }
  });
  return features;
}

}  // namespace vseg
