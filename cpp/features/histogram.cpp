#include "features/histogram.h"

#include "image/fast_math.h"
#include "image/simd.h"

namespace vseg {
namespace {

using Pair = std::array<float, 2>;  // object and background

// A window fills a few thousand bins, so that collisions are rare and the tables stay in cache.
constexpr int kSmallestTable = 1 << 11, kLargestTable = 1 << 15;
// Each shifted grid learns from its own share of the pixels.
constexpr int kLearningStep = 2;
constexpr float kLargestGain = 1e12f;

int table_size_for(int samples) {
  int size = kSmallestTable;
  while (size < std::min(samples, kLargestTable)) size *= 2;
  return size;
}

// Other objects' tables push these out of the cache. In order they load far sooner than by chance.
void prefetch(const std::vector<float>& counts) {
  constexpr int kCacheLine = 64 / sizeof(float);
  const volatile float* in_order = counts.data();
  for (std::size_t i = 0; i < counts.size(); i += kCacheLine) static_cast<void>(+in_order[i]);
}

}  // namespace

JointHistogram::JointHistogram(int samples)
    : table_size_(table_size_for(samples)), counts_(2 * Bins::kShifts * table_size_) {}

void JointHistogram::fade(float keep) {
  gain_ /= keep;
  if (gain_ < kLargestGain) return;
  // Counts too small to matter become zero, since denormal numbers are slow.
  for (float& count : counts_) count = count > 1e-6f * gain_ ? count / gain_ : 0;
  gain_ = 1;
}

void JointHistogram::learn(const Bins& bins, FloatView object, FloatView background, float weight) {
  const float gain = kLearningStep * gain_ * weight;
  const int slots = table_size_ - 1;
  const auto hashes = bins.hashes();
  float* const counts = counts_.data();
  // Neighbours often share a bin, so the grids take turns: each count has time to be stored.
  for (int first = 0; first + kLearningStep <= object.size(); first += kLearningStep) {
    for (int step = 0; step < kLearningStep; ++step) {
      const int i = first + step;
      const Pair added = {gain * object[i], gain * background[i]};
      for (int shift = step; shift < Bins::kShifts; shift += kLearningStep) {
        float* pair = counts + 2 * (shift * (slots + 1) + (hashes[shift][i] & slots));
        const Pair sum = {pair[0] + added[0], pair[1] + added[1]};
        pair[0] = sum[0], pair[1] = sum[1];
      }
    }
  }
}

Field JointHistogram::log_odds(const Bins& bins, Prior prior, float limit) const {
  auto result = Field::unset(bins.height(), bins.width());
  std::vector<float> row_sums(2 * bins.width());
  prefetch(counts_);
  vectorised([&, width = bins.width(), slots = table_size_ - 1, limit, hashes = bins.hashes(),
              counts = counts_.data(), sums = row_sums.data(),
              start = Pair{Bins::kShifts * gain_ * prior.object,
                           Bins::kShifts * gain_ * prior.background}] {
    for (int y = 0; y < result.height(); ++y) {
      for (int x = 0; x < width; ++x) {
        Pair sum = start;
#pragma GCC unroll 4
        for (int shift = 0; shift < Bins::kShifts; ++shift) {
          const float* pair =
              counts + 2 * (shift * (slots + 1) + (hashes[shift][y * width + x] & slots));
          sum[0] += pair[0], sum[1] += pair[1];
        }
        std::memcpy(sums + 2 * x, sum.data(), sizeof sum);
      }
      float* row = &result(y, 0);
#pragma omp simd
      for (int x = 0; x < width; ++x) {
        row[x] = clamp(fast_log(sums[2 * x] / sums[2 * x + 1]), -limit, limit);
      }
    }
  });
  return result;
}

Field consensus(const Bins& bins, FloatView object, FloatView background, float prior,
                float limit) {
  JointHistogram votes(object.size());
  votes.learn(bins, object, background);
  return votes.log_odds(bins, prior, limit);
}

}  // namespace vseg
