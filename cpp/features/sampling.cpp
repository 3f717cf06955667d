#include "features/sampling.h"

#include <cstdlib>

#include "image/packed_colour.h"
#include "image/simd.h"

namespace vseg {
namespace {

// 8-bit Lab stretches lightness.
constexpr float kLightnessWeight = 0.5f;

struct Tap {
  int lower, upper;
  float share;  // of the upper
};

std::vector<Tap> taps_along(const Placement& placement, int axis, int count, int source_count) {
  std::vector<Tap> taps(count);
  for (int i = 0; i < count; ++i) {
    const float at = clamp(placement.start[axis] + placement.scale[axis] * i, 0, source_count - 1);
    taps[i] = {int(at), std::min(int(at) + 1, source_count - 1), at - int(at)};
  }
  return taps;
}

}  // namespace

Image<float, 2> resample_flow(FlowView flow, const Placement& placement, int height, int width) {
  const std::vector<Tap> across = taps_along(placement, 0, width, flow.width);
  const std::vector<Tap> down = taps_along(placement, 1, height, flow.height);
  Image<float, 2> resampled(height, width);
  std::vector<float> between_rows(2 * flow.width);
  vectorised([&] {
    const float gain[2] = {1 / placement.scale[0], 1 / placement.scale[1]};
    const int first = 2 * across.front().lower, end = 2 * across.back().upper + 2;
    float* __restrict between = between_rows.data();
    for (int y = 0; y < height; ++y) {
      const float *above = flow.row(down[y].lower), *below = flow.row(down[y].upper);
      const float share = down[y].share;
#pragma omp simd
      for (int i = first; i < end; ++i) between[i] = above[i] + share * (below[i] - above[i]);
      float* __restrict out = resampled.view().row(y);
      for (const Tap& tap : across) {
        const float *left = between + 2 * tap.lower, *right = between + 2 * tap.upper;
        for (int c = 0; c < 2; ++c) *out++ = gain[c] * (left[c] + tap.share * (right[c] - left[c]));
      }
    }
  });
  return resampled;
}

std::vector<Image<float>> pull(const std::vector<FloatView>& fields, const Placement& placement,
                               FlowView flow) {
  std::vector<Image<float>> pulled(fields.size(), Image<float>(flow.height, flow.width));
  const FloatView source = fields.front();
  std::vector<int> corners(flow.width);
  std::vector<float> rights(flow.width), lowers(flow.width), insides(flow.width);
  vectorised([&] {
    const auto start = placement.start, scale = placement.scale;
    const int width = flow.width, stride = source.width, rows = source.height;
    int* corner = corners.data();
    float *right = rights.data(), *lower = lowers.data(), *inside = insides.data();
    for (int y = 0; y < flow.height; ++y) {
      const float* step = flow.row(y);
#pragma omp simd
      for (int x = 0; x < width; ++x) {
        const float wanted_x = start[0] + scale[0] * (x + step[2 * x]);
        const float wanted_y = start[1] + scale[1] * (y + step[2 * x + 1]);
        const float u = clamp(wanted_x, 0, stride - 1.f), v = clamp(wanted_y, 0, rows - 1.f);
        const int left = std::min(int(u), stride - 2), top = std::min(int(v), rows - 2);
        corner[x] = top * stride + left, right[x] = u - left, lower[x] = v - top;
        inside[x] = square(u - wanted_x) + square(v - wanted_y) < 1 ? 1.f : 0.f;
      }
      for (std::size_t k = 0; k < fields.size(); ++k) {
        const float *top = fields[k].data, *bottom = top + stride;
        float* out = &pulled[k](y, 0);
#pragma omp simd
        for (int x = 0; x < width; ++x) {
          const int i = corner[x];
          const float above = top[i] + right[x] * (top[i + 1] - top[i]);
          const float below = bottom[i] + right[x] * (bottom[i + 1] - bottom[i]);
          out[x] = inside[x] * (above + lower[x] * (below - above));
        }
      }
    }
  });
  return pulled;
}

std::vector<Image<float>> mismatches(ColourView lab, ColourView other, std::array<float, 2> shift,
                                     const std::vector<FlowView>& flows) {
  std::vector<Image<float>> distances(flows.size(), Image<float>(lab.height, lab.width));
  vectorised([&] {
    const Image<Packed> packed = pack(lab), packed_other = pack(other);
    const ImageView<const Packed> there = packed_other.view();
    const float shift_x = shift[0], shift_y = shift[1];
    for (std::size_t k = 0; k < flows.size(); ++k) {
      for (int y = 0; y < there.height; ++y) {
        const Packed* here = &packed(y, 0);
        const float* step = flows[k].row(y);
        float* out = &distances[k](y, 0);
#pragma omp simd
        for (int x = 0; x < there.width; ++x) {
          const Packed seen =
              sample_packed(there, x + shift_x + step[2 * x], y + shift_y + step[2 * x + 1]);
          const auto gap = [&](int c) { return std::abs(channel(seen, c) - channel(here[x], c)); };
          out[x] = kLightnessWeight * gap(0) + float(gap(1) + gap(2));
        }
      }
    }
  });
  return distances;
}

}  // namespace vseg
