// Descriptors reduced to a few principal components, and their products with many others at once.
#pragma once

#include "image/image.h"

namespace vseg {

inline constexpr int kFeatureLength = 32;
inline constexpr int kBlockWidth = 32;

// `vector` times a block of `Length` rows and kBlockWidth columns, added to `sums`. Each column
// is summed in order in its own vector lane, so every instruction set gives the same result.
template <int Length>
void add_products(const float* vector, const float* block, float* sums) {
  // With the loop over lanes outside, compilers keep the sums in registers.
  constexpr int kLanes = kBlockWidth / 4;
#pragma omp simd
  for (int j = 0; j < kLanes; ++j) {
    float a = sums[j], b = sums[j + kLanes], c = sums[j + 2 * kLanes], d = sums[j + 3 * kLanes];
#pragma GCC unroll 32
    for (int i = 0; i < Length; ++i) {
      const float factor = vector[i], *row = block + i * kBlockWidth + j;
      a += factor * row[0], b += factor * row[kLanes];
      c += factor * row[2 * kLanes], d += factor * row[3 * kLanes];
    }
    sums[j] = a, sums[j + kLanes] = b, sums[j + 2 * kLanes] = c, sums[j + 3 * kLanes] = d;
  }
}

// Features, transposed in blocks of kBlockWidth for `add_products`.
class FeatureBlocks {
 public:
  explicit FeatureBlocks(int blocks = 0)
      : values_(std::size_t(blocks) * kFeatureLength * kBlockWidth) {}

  static int blocks_for(int count) { return (count + kBlockWidth - 1) / kBlockWidth; }
  int blocks() const { return int(values_.size() / (kFeatureLength * kBlockWidth)); }

  void set(int slot, const float* feature) {
    float* column = &values_[start(slot / kBlockWidth) + slot % kBlockWidth];
    for (int i = 0; i < kFeatureLength; ++i) column[i * kBlockWidth] = feature[i];
  }
  void add_block(int block, const float* feature, float* sums) const {
    add_products<kFeatureLength>(feature, &values_[start(block)], sums);
  }
  void add_all(const float* feature, float* sums) const {
    for (int block = 0; block < blocks(); ++block) {
      add_block(block, feature, sums + block * kBlockWidth);
    }
  }

 private:
  static std::size_t start(int block) { return std::size_t(block) * kFeatureLength * kBlockWidth; }

  std::vector<float> values_;
};

inline float dot(const float* first, const float* second) {
  float lanes[8] = {}, sum = 0;
  for (int i = 0; i < kFeatureLength; i += 8) {
    for (int j = 0; j < 8; ++j) lanes[j] += first[i + j] * second[i + j];
  }
  for (const float lane : lanes) sum += lane;
  return sum;
}

// Rows of `descriptors` times `basis`, which has kFeatureLength columns.
Image<float> project(FloatView descriptors, FloatView basis);

}  // namespace vseg
