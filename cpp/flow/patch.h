// One patch of the first image, matched against places in the second.
#pragma once

#include <array>
#include <vector>

#include "flow/strips.h"
#include "image/fast_math.h"
#include "image/simd.h"

namespace vseg {

struct Shift {
  float x = 0, y = 0;
};

// The Sobel gradients of one strip, which are 8 times the slopes.
struct StripGradients {
  std::vector<std::int16_t> across, down;

  void measure(const Strips& image, int x) {
    constexpr int kRow = kPatchSide;
    const int size = image.height() * kPatchSide;
    across.resize(size), down.resize(size);
    const std::uint8_t *left = image.patch(0, x - 1), *right = image.patch(0, x + 1);
    const std::uint8_t* middle = image.patch(0, x);
    std::int16_t *dx = across.data(), *dy = down.data();
    VSEG_INDEPENDENT
    for (int i = 0; i < size; ++i) {
      const int falling = right[i + kRow] - left[i - kRow];
      const int rising = right[i - kRow] - left[i + kRow];
      dx[i] = falling + rising + 2 * (right[i] - left[i]);
      dy[i] = falling - rising + 2 * (middle[i + kRow] - middle[i - kRow]);
    }
  }
};

// Sums are whole numbers, so every CPU gives the same flow. Means are taken off, so that a change
// of brightness is no motion.
class Patch {
 public:
  static constexpr int kUnitsPerLevel = 16;
  using Residuals = std::array<std::int16_t, kPatchArea>;

  struct Match {
    Shift shift;
    float error;  // the sum of the residuals' squares
    Shift pull;   // and of their products with the gradients
  };

  // `gradients` are those of `first` at the column `x`.
  Patch(const Strips& first, const StripGradients& gradients, const Strips& second, int y, int x)
      : second_(second),
        y_(y),
        x_(x),
        grey_(first.patch(y, x)),
        across_(&gradients.across[y * kPatchSide]),
        down_(&gradients.down[y * kPatchSide]) {
    int sum_x = 0, sum_y = 0, xx = 0, xy = 0, yy = 0;
    for (int i = 0; i < kPatchArea; ++i) {
      sum_x += across_[i], sum_y += down_[i];
      xx += across_[i] * across_[i], xy += across_[i] * down_[i], yy += down_[i] * down_[i];
    }
    mean_gradient_ = {float(sum_x) / kPatchArea, float(sum_y) / kPatchArea};
    xx_ = xx - sum_x * mean_gradient_.x + kRidge;
    xy_ = xy - sum_x * mean_gradient_.y;
    yy_ = yy - sum_y * mean_gradient_.y + kRidge;
  }

  // The second image at `shift`, less the patch.
  Residuals residuals(Shift shift) const {
    const auto in_256ths = [](float place, int size) {
      return int(256 * (clamp(place, 1 - kPatchSide, size - 1) + kPatchSide) + 0.5f);
    };
    const int u = in_256ths(x_ + shift.x, second_.width());
    const int v = in_256ths(y_ + shift.y, second_.height());
    const int column = (u >> 8) - kPatchSide, row = (v >> 8) - kPatchSide;
    const std::uint8_t *left = second_.patch(row, column), *right = second_.patch(row, column + 1);
    const std::uint16_t diagonal = ((u & 255) * (v & 255) + 128) >> 8;
    const std::uint16_t beside = (u & 255) - diagonal, below = (v & 255) - diagonal;
    const std::uint16_t own = 256 - beside - below - diagonal;
    Residuals result;
    VSEG_INDEPENDENT
    for (int i = 0; i < kPatchArea; ++i) {
      const std::uint16_t blend = own * left[i] + beside * right[i] + below * left[i + kPatchSide] +
                                  diagonal * right[i + kPatchSide];
      result[i] = blend / (256 / kUnitsPerLevel) - kUnitsPerLevel * grey_[i];
    }
    return result;
  }

  Match match(Shift shift) const {
    const Residuals residual = residuals(shift);
    int sum = 0, squares = 0, across = 0, down = 0;
    for (int i = 0; i < kPatchArea; ++i) {
      sum += residual[i], squares += residual[i] * residual[i];
      across += residual[i] * across_[i], down += residual[i] * down_[i];
    }
    return {shift,
            squares - square(sum) / kPatchArea,
            {across - sum * mean_gradient_.x, down - sum * mean_gradient_.y}};
  }

  // A damped Gauss-Newton step. One that is longer than the patch is a guess, and is not taken.
  Shift improved(const Match& from) const {
    const float scale = kDamping * 8 / kUnitsPerLevel / (xx_ * yy_ - xy_ * xy_);
    const float dx = scale * (yy_ * from.pull.x - xy_ * from.pull.y);
    const float dy = scale * (xx_ * from.pull.y - xy_ * from.pull.x);
    if (dx * dx + dy * dy > kPatchArea) return from.shift;
    return {from.shift.x - dx, from.shift.y - dy};
  }

 private:
  // Neighbours take the step on from where it ends, so half of it converges and averages noise.
  static constexpr float kDamping = 0.5f;
  // Holds flat patches in place: the squared gradients that about a grey level a pixel gives.
  static constexpr float kRidge = 3000;

  const Strips& second_;
  int y_, x_;
  const std::uint8_t* grey_;
  const std::int16_t *across_, *down_;
  Shift mean_gradient_;
  float xx_, xy_, yy_;
};

}  // namespace vseg
