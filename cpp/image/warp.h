// Bilinear sampling of a whole row at once, in a form that vectorises.
#pragma once

#include <vector>

#include "image/fast_math.h"
#include "image/image.h"

namespace vseg {

// Column x of one image lies at column start[0] + scale[0] * x of another; rows likewise.
struct Placement {
  std::array<float, 2> start = {0, 0}, scale = {1, 1};
};

// The source positions of one row of `count` pixels. Aim it once, then sample any number of images
// of `height` x `width`, which is at least 2 x 2. Positions outside them take a border value.
class RowWarp {
 public:
  RowWarp(int height, int width) : RowWarp(height, width, width) {}
  RowWarp(int height, int width, int count)
      : height_(height),
        width_(width),
        corner_(count),
        across_(count),
        down_(count),
        inside_(count) {}

  // Aims at row `y` displaced by `flow`, which holds the row's x and y displacements in turn.
  void aim(int y, const float* __restrict flow, const Placement placement = {}) {
    const int width = width_, height = height_, count = int(corner_.size());
    int* __restrict corner = corner_.data();
    float* __restrict across = across_.data(), * __restrict down = down_.data();
    float* __restrict inside = inside_.data();
#pragma omp simd
    for (int x = 0; x < count; ++x) {
      const float wanted_x = placement.start[0] + placement.scale[0] * (x + flow[2 * x]);
      const float wanted_y = placement.start[1] + placement.scale[1] * (y + flow[2 * x + 1]);
      const float u = clamp(wanted_x, 0, width - 1.f), v = clamp(wanted_y, 0, height - 1.f);
      const int left = std::min(int(u), width - 2), top = std::min(int(v), height - 2);
      corner[x] = top * width + left;
      across[x] = u - left;
      down[x] = v - top;
      inside[x] = square(u - wanted_x) + square(v - wanted_y) < 0.25f ? 1.f : 0.f;
    }
  }

  // 1 where the position lies in the image, to half a pixel; otherwise 0.
  const float* inside() const { return inside_.data(); }

  template <int Channels>
  void sample(ImageView<const float, Channels> image, float* __restrict row) const {
    const int width = int(corner_.size());
    const float* __restrict upper = image.data;
    const float* __restrict lower = image.row(1);
    const int* __restrict corner = corner_.data();
    const float* __restrict across = across_.data(), * __restrict down = down_.data();
    const auto blend = [&](int x, int c) {
      const int i = corner[x] * Channels + c;
      const float above = upper[i] + across[x] * (upper[i + Channels] - upper[i]);
      const float below = lower[i] + across[x] * (lower[i + Channels] - lower[i]);
      return above + down[x] * (below - above);
    };
    if constexpr (Channels >= 4) {
      for (int x = 0; x < width; ++x) {
#pragma omp simd
        for (int c = 0; c < Channels; ++c) row[x * Channels + c] = blend(x, c);
      }
    } else {
#pragma omp simd
      for (int x = 0; x < width; ++x) {
        for (int c = 0; c < Channels; ++c) row[x * Channels + c] = blend(x, c);
      }
    }
  }

 private:
  int height_, width_;
  std::vector<int> corner_;
  std::vector<float> across_, down_, inside_;
};

}  // namespace vseg
