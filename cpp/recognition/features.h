// Descriptors reduced to a few principal components, and their products with many others at once.
#pragma once

#include "image/fast_math.h"
#include "image/image.h"

namespace vseg {

inline constexpr int kFeatureLength = 32;
inline constexpr int kBlockWidth = 32;

// A feature as whole numbers of 14 bits, finer than the halves that a model stores. Their products
// are three times as quick as those of floats, and the same with every instruction set.
struct RoundedFeature {
  explicit RoundedFeature(const float* feature);

  float squared_length() const;

  std::array<std::int16_t, kFeatureLength> steps;
  float step;
};

// Features, transposed in blocks of kBlockWidth, each with an offset that is added to its products.
class FeatureBlocks {
 public:
  struct alignas(64) Block {
    Block();

    std::int16_t pairs[kFeatureLength / 2][kBlockWidth][2] = {};
    float step[kBlockWidth] = {};
    float offset[kBlockWidth];  // minus infinity for an empty slot
  };

  explicit FeatureBlocks(int count = 0) : blocks_(blocks_for(count)) {}

  static int blocks_for(int count) { return (count + kBlockWidth - 1) / kBlockWidth; }
  int blocks() const { return int(blocks_.size()); }

  void set(int slot, const RoundedFeature& feature, float offset = 0);
  // Writes kBlockWidth products.
  void multiply(int block, const RoundedFeature& feature, float* products) const;

 private:
  std::vector<Block> blocks_;
};

inline float dot(const float* first, const float* second) {
  float lanes[8] = {}, sum = 0;
  for (int i = 0; i < kFeatureLength; i += 8) {
    for (int j = 0; j < 8; ++j) lanes[j] += first[i + j] * second[i + j];
  }
  for (const float lane : lanes) sum += lane;
  return sum;
}

// The place of the first of the largest `key`s of the values. Two passes vectorise; one would not.
template <class Key>
int place_of_largest(const float* values, int count, const Key& key) {
  float largest = key(values[0]);
#pragma omp simd reduction(max : largest)
  for (int i = 0; i < count; ++i) largest = larger(key(values[i]), largest);
  int place = count - 1;
#pragma omp simd reduction(min : place)
  for (int i = 0; i < count; ++i) {
    const int own = key(values[i]) == largest ? i : count;
    place = own < place ? own : place;
  }
  return place;
}

// Rows of `descriptors` times `basis`, which has kFeatureLength columns.
Image<float> project(FloatView descriptors, FloatView basis);

}  // namespace vseg
