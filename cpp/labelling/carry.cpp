#include "labelling/carry.h"

#include <cmath>

#include "image/simd.h"

namespace vseg {

Image<float> carry(FloatView field, FlowView flow) {
  auto carried = Image<float>::unset(flow.height, flow.width);
  RowWarp warp(flow.height, flow.width);
  vectorised([&] {
    for (int y = 0; y < flow.height; ++y) {
      warp.aim(y, flow.row(y));
      warp.sample(field, &carried(y, 0));
    }
  });
  return carried;
}

Image<std::int32_t> carry(LabelView labels, FlowView flow) {
  auto carried = Image<std::int32_t>::unset(flow.height, flow.width);
  vectorised([&] {
    const int height = flow.height, width = flow.width;
    for (int y = 0; y < height; ++y) {
      const float* step = flow.row(y);
      std::int32_t* row = &carried(y, 0);
#pragma omp simd
      for (int x = 0; x < width; ++x) {
        const float wanted_x = x + 0.5f + step[2 * x], wanted_y = y + 0.5f + step[2 * x + 1];
        const float u = clamp(wanted_x, 0, width - 0.01f), v = clamp(wanted_y, 0, height - 0.01f);
        const std::int32_t label = labels.data[int(v) * width + int(u)];
        row[x] = ((u == wanted_x) & (v == wanted_y)) ? label : 0;
      }
    }
  });
  return carried;
}

Image<float> round_trip_error(FlowView flow, FlowView reverse, const Placement& window) {
  auto errors = Image<float>::unset(flow.height, flow.width);
  RowWarp warp(reverse.height, reverse.width, flow.width);
  std::vector<float> back(2 * flow.width);
  vectorised([&, across = 1 / window.scale[0], down = 1 / window.scale[1]] {
    for (int y = 0; y < flow.height; ++y) {
      const float *there = flow.row(y), *inside = warp.inside();
      warp.aim(y, there, window);
      warp.sample(reverse, back.data());
      float* row = &errors(y, 0);
#pragma omp simd
      for (int x = 0; x < flow.width; ++x) {
        const float gap = std::sqrt(square(there[2 * x] + across * back[2 * x]) +
                                    square(there[2 * x + 1] + down * back[2 * x + 1]));
        row[x] = inside[x] > 0 ? gap : kLeftFrame;
      }
    }
  });
  return errors;
}

}  // namespace vseg
