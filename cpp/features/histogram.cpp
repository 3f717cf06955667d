#include "features/histogram.h"

#include "image/fast_math.h"
#include "image/simd.h"

namespace vseg {
namespace {

// A window fills a few thousand bins, so that collisions are rare and the tables stay in cache.
constexpr int kLargestTable = 1 << 15;
// Steps of a shift on either side of zero. Adding it makes truncation round down.
constexpr float kReach = 16384;
// Each histogram learns from its own share of the pixels.
constexpr int kLearningStep = 2;
// Faded counts below this become zero, since denormal numbers are slow.
constexpr float kLeastCount = 1e-4f;

// Each feature takes the same shifts in another order, so that they do not lie on one diagonal.
int bin_offset(int shift, int feature) {
  return (shift * (2 * feature + 1) + feature / 2 * (shift / 2) * 2) % JointHistogram::kShifts;
}

// An odd number that looks random, so that two bins collide in one histogram at most.
std::uint16_t multiplier(int shift, int feature) {
  std::uint32_t mixed = 2654435761u * std::uint32_t(feature * JointHistogram::kShifts + shift + 1);
  mixed = (mixed ^ mixed >> 15) * 2246822519u;
  return std::uint16_t(mixed >> 16 | 1);
}

int table_size_for(int samples) {
  int size = kLargestTable / 8;
  while (size < std::min(samples, kLargestTable)) size *= 2;
  return size;
}

}  // namespace

JointHistogram::JointHistogram(std::vector<float> bin_widths, int samples)
    : bin_widths_(std::move(bin_widths)),
      table_size_(table_size_for(samples)),
      counts_(2 * kShifts * table_size_) {}

Image<std::uint16_t> JointHistogram::locate(const std::vector<FloatView>& features) const {
  const int size = features.front().size();
  Image<std::uint16_t> bins(kShifts * features.front().height, features.front().width);
  std::vector<std::uint16_t> fine_bins(size);
  vectorised([&] {
    const int count = size;
    std::uint16_t* fine = fine_bins.data();
    for (int feature = 0; feature < feature_count(); ++feature) {
      const float *values = features[feature].data, scale = kShifts / bin_widths_[feature];
#pragma omp simd
      for (int i = 0; i < count; ++i)
        fine[i] = int(clamp(values[i] * scale + kReach, 0, 2 * kReach));
      for (int shift = 0; shift < kShifts; ++shift) {
        const std::uint16_t offset = bin_offset(shift, feature),
                            factor = multiplier(shift, feature);
        std::uint16_t* hashes = &bins[shift * count];
#pragma omp simd
        for (int i = 0; i < count; ++i) {
          hashes[i] += std::uint16_t(fine[i] + offset) / kShifts * factor;
        }
      }
    }
  });
  return bins;
}

void JointHistogram::learn(Bins bins, FloatView object, FloatView background, float keep) {
  const int size = object.size();
  vectorised([&] {
    if (keep != 1) {
      float *counts = counts_.data(), kept = keep;
      const int count = int(counts_.size());
#pragma omp simd
      for (int i = 0; i < count; ++i) {
        counts[i] = counts[i] > kLeastCount ? kept * counts[i] : 0;
      }
    }
    for (int shift = 0; shift < kShifts; ++shift) {
      float* table = &counts_[2 * shift * table_size_];
      for (int i = shift % kLearningStep; i < size; i += kLearningStep) {
        float* pair = table + slot(bins[shift * size + i]);
        const float in = pair[0] + kLearningStep * object[i];
        const float out = pair[1] + kLearningStep * background[i];
        pair[0] = in, pair[1] = out;
      }
    }
  });
}

Image<float> JointHistogram::log_odds(Bins bins, float prior, float limit) const {
  auto result = Image<float>::unset(bins.height / kShifts, bins.width);
  const int size = result.size(), width = bins.width;
  std::vector<float> sums(2 * width);
  vectorised([&] {
    for (int y = 0; y < result.height(); ++y) {
      for (int x = 0; x < width; ++x) {
        float in = kShifts * prior, out = in;
        for (int shift = 0; shift < kShifts; ++shift) {
          const float* pair =
              &counts_[2 * shift * table_size_ + slot(bins[shift * size + y * width + x])];
          in += pair[0], out += pair[1];
        }
        sums[2 * x] = in, sums[2 * x + 1] = out;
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

}  // namespace vseg
