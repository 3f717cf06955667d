#include "flow/inverse_search.h"

#include <cmath>

#include "flow/patch.h"
#include "image/filters.h"

namespace vseg {
namespace {

constexpr int kCoarsestSide = 44;  // pixels: a longer image is searched at half its size first
// Below this, the half is cheap to search with more patches, which keeps hold of fast movers.
constexpr int kCheapSide = 300;
constexpr float kSameShift = 0.2f;  // pixels: a step goes this far, so it needs no match of its own

// The mean shift of the patches that cover each pixel, each weighted by how well it fits there.
// It takes the patches strip by strip, from right to left.
class Blender {
 public:
  Blender(int height, int width)
      : flow_(Image<float, 2>::unset(height, width)),
        plane_(height * kPatchSide),
        sums_(3 * plane_) {}

  void add(int y, Shift shift, const Patch::Residuals& residuals) {
    float *weights = &sums_[y * kPatchSide], *xs = weights + plane_, *ys = xs + plane_;
    VSEG_INDEPENDENT
    for (int i = 0; i < kPatchArea; ++i) {
      const float weight = 1 / std::max<float>(std::abs(residuals[i]), Patch::kUnitsPerLevel);
      weights[i] += weight, xs[i] += weight * shift.x, ys[i] += weight * shift.y;
    }
  }

  // Writes the strip at the column `x`, and moves on to the one that lies `step` further left.
  void advance(int x, int step) {
    const float *weights = sums_.data(), *xs = weights + plane_, *ys = xs + plane_;
    for (int y = 0; y < flow_.height(); ++y) {
      float* out = &flow_(y, x);
#pragma omp simd
      for (int k = 0; k < kPatchSide; ++k) {
        const int i = y * kPatchSide + k;
        const float scale = 1 / weights[i];
        out[2 * k] = scale * xs[i], out[2 * k + 1] = scale * ys[i];
      }
    }
    std::copy_backward(sums_.begin(), sums_.end() - step, sums_.end());
    float* sums = sums_.data();
    for (int i = 0, size = 3 * plane_; i < size; ++i) sums[i] = i % kPatchSide < step ? 0 : sums[i];
  }

  Image<float, 2> flow() && { return std::move(flow_); }

 private:
  Image<float, 2> flow_;
  int plane_;
  std::vector<float> sums_;  // of the weights, and of the weighted x and y
};

std::vector<int> patch_starts(int size, int stride) {
  std::vector<int> starts;
  for (int start = 0; start < size - kPatchSide; start += stride) starts.push_back(start);
  starts.push_back(size - kPatchSide);
  return starts;
}

// Sweeps the patches forth and back. Each improves on the best of its own shift and those of the
// two neighbours before it. `coarse` is the flow at half the size, or empty.
Image<float, 2> search(const Strips& first, const Strips& second, FlowView coarse, int stride) {
  const std::vector<int> xs = patch_starts(first.width(), stride);
  const std::vector<int> ys = patch_starts(first.height(), stride);
  const int columns = int(xs.size()), rows = int(ys.size());
  Image<Shift> shifts(columns, rows);
  for (int column = 0; column < columns && coarse.size(); ++column) {
    for (int row = 0; row < rows; ++row) {
      const auto [dx, dy] = sample(coarse, (xs[column] + 3) / 2.f, (ys[row] + 3) / 2.f);
      shifts(column, row) = {2 * dx, 2 * dy};
    }
  }

  Blender blender(first.height(), first.width());
  StripGradients gradients;
  for (const int way : {1, -1}) {
    for (int k = 0; k < columns; ++k) {
      const int column = way > 0 ? k : columns - 1 - k, x = xs[column];
      gradients.measure(first, x);
      for (int j = 0; j < rows; ++j) {
        const int row = way > 0 ? j : rows - 1 - j, y = ys[row];
        const Patch patch(first, gradients, second, y, x);
        Shift& shift = shifts(column, row);
        Patch::Match best = patch.match(shift);
        const auto consider = [&](Shift other) {
          if (square(other.x - shift.x) + square(other.y - shift.y) < square(kSameShift)) return;
          if (const Patch::Match match = patch.match(other); match.error < best.error) best = match;
        };
        if (k) consider(shifts(column - way, row));
        if (j) consider(shifts(column, row - way));
        shift = patch.improved(best);
        if (way < 0) blender.add(y, shift, patch.residuals(shift));
      }
      if (way < 0) blender.advance(x, column ? x - xs[column - 1] : 0);
    }
  }
  return std::move(blender).flow();
}

}  // namespace

Image<float, 2> dense_flow(ByteView first, ByteView second, int stride) {
  Image<float, 2> coarse;
  const auto [shorter, longer] = std::minmax(first.height, first.width);
  if (shorter >= 2 * kPatchSide && longer > kCoarsestSide) {
    const auto half = [](ByteView image) { return vectorised([&] { return halve(image); }); };
    coarse = dense_flow(half(first), half(second),
                        longer < kCheapSide ? std::min(stride, kPatchSide / 2) : stride);
  }
  return vectorised([&] { return search(Strips(first), Strips(second), coarse, stride); });
}

}  // namespace vseg
