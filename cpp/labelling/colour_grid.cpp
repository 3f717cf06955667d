#include "labelling/colour_grid.h"

#include <cmath>

#include "image/fast_math.h"
#include "image/simd.h"

namespace vseg {
namespace {

constexpr int kLightnessBins = 14;
constexpr int kChromaBins = 16;
constexpr int kStrideB = 2, kStrideA = kChromaBins * kStrideB, kStrideL = kChromaBins * kStrideA;
constexpr int kCellFloats = kLightnessBins * kStrideL;
// Lab units. Chroma bins are narrow within this distance of grey, where most of a scene lies.
constexpr float kChromaKnee = 18;
// One pixel in four is enough to fill the histograms.
constexpr int kLearningStep = 2;
// With cells this many times the image's size, position makes no difference.
constexpr int kAnywhere = 100;
constexpr float kLargestGain = 1e12f;

// Where a value lies between two bins, as offsets into the counts.
struct Tap {
  int lower, nearest;
  float upper_share;
};

Tap tap_at(float position, int bins, int stride) {
  position = clamp(position, 0, bins - 1.001f);
  const int lower = int(position);
  return {lower * stride, int(position + 0.5f) * stride, position - lower};
}

struct ColourTaps {
  Tap lightness[256], a[256], b[256];

  ColourTaps() {
    const float middle = (kChromaBins - 1) / 2.f, widest = std::asinh(80 / kChromaKnee * 2);
    for (int value = 0; value < 256; ++value) {
      const float chroma = middle * (1 + std::asinh((value - 128) / kChromaKnee * 2) / widest);
      lightness[value] = tap_at(value / 255.f * (kLightnessBins - 1), kLightnessBins, kStrideL);
      a[value] = tap_at(chroma, kChromaBins, kStrideA);
      b[value] = tap_at(chroma, kChromaBins, kStrideB);
    }
  }
};
const ColourTaps kTaps;

std::vector<Tap> cell_taps(int length, int cell_size, int cells, int stride) {
  std::vector<Tap> taps(length);
  for (int i = 0; i < length; ++i) taps[i] = tap_at(float(i) / cell_size, cells, stride);
  return taps;
}

int nearest_bin(const std::uint8_t* lab) {
  return kTaps.lightness[lab[0]].nearest + kTaps.a[lab[1]].nearest + kTaps.b[lab[2]].nearest;
}

// With one cell, there are fewer bins than pixels to take logarithms for.
Image<float> odds_by_colour(const float* counts, ColourView lab, float in, float out) {
  float odds[kCellFloats / 2];
  for (int i = 0; i < kCellFloats / 2; ++i) {
    odds[i] = fast_log((counts[2 * i] + in) / (counts[2 * i + 1] + out));
  }
  auto result = Image<float>::unset(lab.height, lab.width);
  float* pixels = &result[0];
  for (int i = 0; i < lab.size(); ++i) pixels[i] = odds[nearest_bin(lab.pixel(i)) >> 1];
  return result;
}

}  // namespace

ColourGrid::ColourGrid(int height, int width, int cell_size)
    : height_(height),
      width_(width),
      cell_size_(cell_size),
      rows_((height - 1) / cell_size + 2),
      columns_((width - 1) / cell_size + 2),
      counts_(std::size_t(rows_) * columns_ * kCellFloats) {}

void ColourGrid::fade(float keep) {
  gain_ /= keep;
  if (gain_ < kLargestGain) return;
  // Counts too small to matter become zero, since denormal numbers are slow.
  for (float& count : counts_) count = count > 1e-6f * gain_ ? count / gain_ : 0;
  gain_ = 1;
}

void ColourGrid::learn(ColourView lab, FloatView object, FloatView background) {
  const auto across = cell_taps(width_, cell_size_, columns_, kCellFloats);
  const auto down = cell_taps(height_, cell_size_, rows_, columns_ * kCellFloats);
  const float gain = gain_ * kLearningStep * kLearningStep;
  vectorised([&] {
    for (int y = 0; y < height_; y += kLearningStep) {
      for (int x = (y / kLearningStep) % kLearningStep; x < width_; x += kLearningStep) {
        const std::uint8_t* colour = lab.pixel(y, x);
        const Tap &l = kTaps.lightness[colour[0]], &a = kTaps.a[colour[1]], &b = kTaps.b[colour[2]];
        const float in = gain * object(y, x), out = gain * background(y, x);
        const float pair[4] = {in * (1 - b.upper_share), out * (1 - b.upper_share),
                               in * b.upper_share, out * b.upper_share};
        float* bin = &counts_[down[y].nearest + across[x].nearest + l.lower + a.lower + b.lower];
        const auto add = [&](int offset, float share) {
#pragma omp simd
          for (int i = 0; i < 4; ++i) bin[offset + i] += share * pair[i];
        };
        add(0, (1 - l.upper_share) * (1 - a.upper_share));
        add(kStrideA, (1 - l.upper_share) * a.upper_share);
        add(kStrideL, l.upper_share * (1 - a.upper_share));
        add(kStrideL + kStrideA, l.upper_share * a.upper_share);
      }
    }
  });
}

Image<float> ColourGrid::log_odds(ColourView lab, float object_prior,
                                  float background_prior) const {
  const float in = gain_ * object_prior, out = gain_ * background_prior;
  if (cell_size_ >= kAnywhere * std::max(height_, width_)) {
    return vectorised([&] { return odds_by_colour(counts_.data(), lab, in, out); });
  }
  const int row_floats = columns_ * kCellFloats;
  const auto across = cell_taps(width_, cell_size_, columns_, kCellFloats);
  const auto down = cell_taps(height_, cell_size_, rows_, row_floats);
  auto result = Image<float>::unset(height_, width_);
  std::vector<float> near(2 * width_);
  vectorised([&, width = width_] {
    for (int y = 0; y < height_; ++y) {
      const std::uint8_t* colours = lab.row(y);
      const float *cells = &counts_[down[y].lower], below = down[y].upper_share;
      for (int x = 0; x < width; ++x) {
        const float* upper = cells + across[x].lower + nearest_bin(colours + 3 * x);
        const float *lower = upper + row_floats, right = across[x].upper_share;
        float pair[2];
        for (int side = 0; side < 2; ++side) {
          const float first = upper[side] + below * (lower[side] - upper[side]);
          const int next = kCellFloats + side;
          const float second = upper[next] + below * (lower[next] - upper[next]);
          pair[side] = first + right * (second - first);
        }
        std::copy_n(pair, 2, &near[2 * x]);
      }
      float* row = &result(y, 0);
#pragma omp simd
      for (int x = 0; x < width; ++x) {
        row[x] = fast_log((near[2 * x] + in) / (near[2 * x + 1] + out));
      }
    }
  });
  return result;
}

}  // namespace vseg
