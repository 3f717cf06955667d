#include "features/sampling.h"

#include <numeric>

#include "image/filters.h"
#include "image/packed_colour.h"
#include "image/simd.h"

namespace vseg {
namespace {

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

std::vector<Image<float>> unset_fields(std::size_t count, int height, int width) {
  std::vector<Image<float>> fields(count);
  for (auto& field : fields) field = Image<float>::unset(height, width);
  return fields;
}

}  // namespace

Image<float, 2> resample_flow(FlowView flow, const Placement& placement, int height, int width) {
  const std::vector<Tap> across = taps_along(placement, 0, width, flow.width);
  const std::vector<Tap> down = taps_along(placement, 1, height, flow.height);
  auto resampled = Image<float, 2>::unset(height, width);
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

Image<float, 2> spread_flow(FlowView flow, FloatView weights, int cell) {
  const int rows = (flow.height - 1) / cell + 1, columns = (flow.width - 1) / cell + 1;
  std::array<Image<float>, 3> sums;  // of the weighted x and y, and of the weights
  sums.fill({rows, columns});
  for (int y = 0; y < flow.height; y += 2) {
    for (int column = 0; column < columns; ++column) {
      float across = 0, down = 0, total = 0;
      for (int x = column * cell; x < std::min((column + 1) * cell, flow.width); x += 2) {
        const float weight = weights(y, x);
        across += weight * flow.pixel(y, x)[0], down += weight * flow.pixel(y, x)[1],
            total += weight;
      }
      const int i = y / cell * columns + column;
      sums[0][i] += across, sums[1][i] += down, sums[2][i] += total;
    }
  }
  for (Image<float>& sum : sums) {
    const Image<float> far = box_mean(sum, 6);
    const float anywhere = std::accumulate(far.view().begin(), far.view().end(), 0.f) / far.size();
    sum = box_mean(box_mean(sum, 1), 1);
    for (int i = 0; i < sum.size(); ++i) sum[i] += 0.02f * far[i] + 1e-4f * anywhere;
  }
  Image<float, 2> means(rows, columns);  // in cells
  for (int i = 0; i < means.size(); ++i) {
    for (const int c : {0, 1}) means[2 * i + c] = sums[c][i] / (cell * sums[2][i] + 1e-9f);
  }
  const float step = 1.f / cell, start = step - 0.5f;
  return resample_flow(means, {{start, start}, {step, step}}, flow.height, flow.width);
}

std::vector<Image<float>> pull(const std::vector<FloatView>& fields, const Placement& placement,
                               FlowView flow) {
  auto pulled = unset_fields(fields.size(), flow.height, flow.width);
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
  auto distances = unset_fields(flows.size(), lab.height, lab.width);
  vectorised([&] {
    const Image<Packed> packed = pack(lab), packed_other = pack(other);
    ColourSampler sampler(packed_other, lab.width);
    const float shift_x = shift[0], shift_y = shift[1];
    for (std::size_t k = 0; k < flows.size(); ++k) {
      for (int y = 0; y < lab.height; ++y) {
        const Packed* here = &packed(y, 0);
        const float* step = flows[k].row(y);
        float* out = &distances[k](y, 0);
        sampler.sample(
            [=](int x) {
              return std::pair{x + shift_x + step[2 * x], y + shift_y + step[2 * x + 1]};
            },
            [=](int x, Packed seen) { out[x] = colour_distance(here[x], seen); });
      }
    }
  });
  return distances;
}

}  // namespace vseg
