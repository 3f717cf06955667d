#include "features/sampling.h"

#include <Eigen/Core>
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

std::vector<Field> unset_fields(std::size_t count, int height, int width) {
  std::vector<Field> fields(count);
  for (auto& field : fields) field = Field::unset(height, width);
  return fields;
}

template <int Channels>
Image<float, Channels> interpolate(ImageView<const float, Channels> image,
                                   const Placement& placement, int height, int width,
                                   const std::array<float, Channels> gain) {
  const std::vector<Tap> across = taps_along(placement, 0, width, image.width);
  const std::vector<Tap> down = taps_along(placement, 1, height, image.height);
  // Along rows first, since enlarging has fewer of them, and the pass down the columns vectorises.
  const int top = down.front().lower;
  auto wide = Image<float, Channels>::unset(down.back().upper + 1 - top, width);
  auto result = Image<float, Channels>::unset(height, width);
  vectorised([&, width, gain] {
    for (int y = 0; y < wide.height(); ++y) {
      const float* __restrict in = image.row(top + y);
      float* __restrict out = wide.view().row(y);
      for (const Tap tap : across) {
        const float *left = in + Channels * tap.lower, *right = in + Channels * tap.upper;
        float value[Channels];
        for (int c = 0; c < Channels; ++c) value[c] = gain[c] * mix(left[c], right[c], tap.share);
        out = std::copy_n(value, Channels, out);
      }
    }
    for (int y = 0; y < height; ++y) {
      const auto [lower, upper, share] = down[y];
      const float *above = wide.view().row(lower - top), *below = wide.view().row(upper - top);
      float* out = result.view().row(y);
      VSEG_INDEPENDENT
      for (int i = 0; i < Channels * width; ++i) out[i] = mix(above[i], below[i], share);
    }
  });
  return result;
}

// The pixels along one axis that each sample covers, and its share of each. A sample that is
// smaller than a pixel counts as one, which makes this bilinear interpolation.
struct Footprints {
  int length;
  std::vector<int> first;
  std::vector<float> shares;

  Footprints(const Placement& placement, int axis, int count, int source_count) : first(count) {
    const float side = clamp(placement.scale[axis], 1, source_count);
    length = int(std::ceil(side)) + 1;
    for (int i = 0; i < count; ++i) {
      const float centre = placement.start[axis] + placement.scale[axis] * i + 0.5f;
      const float low = clamp(centre - side / 2, 0, source_count - side);
      first[i] = int(low);
      for (int at = first[i]; at < first[i] + length; ++at) {
        const float overlap = std::min<float>(at + 1, low + side) - std::max<float>(at, low);
        shares.push_back(at < source_count ? std::max(overlap, 0.f) / side : 0);
      }
    }
  }
};

template <class Out, int Channels>
Image<Out, Channels> average(ImageView<const std::uint8_t, Channels> image,
                             const Placement& placement, int height, int width) {
  using Lanes = Eigen::Array4f;  // one pixel, and a little of the next that is overwritten
  const Footprints across(placement, 0, width, image.width);
  const Footprints down(placement, 1, height, image.height);
  const int left = across.first.front(), end = across.first.back() + across.length;
  std::vector<float> line(Channels * (end - left) + 4), samples(Channels * width + 4);
  auto result = Image<Out, Channels>::unset(height, width);
  vectorised([&, width, count = Channels * (std::min(end, image.width) - left)] {
    float *sums = line.data(), *means = samples.data();
    for (int y = 0; y < height; ++y) {
      std::fill_n(sums, count, 0.f);
      for (int k = 0; k < down.length; ++k) {
        const float share = down.shares[y * down.length + k];
        if (share == 0) continue;
        const std::uint8_t* in = image.pixel(down.first[y] + k, left);
        VSEG_INDEPENDENT
        for (int i = 0; i < count; ++i) sums[i] += share * in[i];
      }
      const float* share = across.shares.data();
      const int *first = across.first.data(), length = across.length;
      for (int x = 0; x < width; ++x, share += length) {
        const float* in = sums + Channels * (first[x] - left);
        Lanes mean = share[0] * Lanes::Map(in) + share[1] * Lanes::Map(in + Channels);
        for (int k = 2; k < length; ++k) mean += share[k] * Lanes::Map(in + Channels * k);
        Lanes::Map(means + Channels * x) = mean;
      }
      Out* out = result.view().row(y);
      VSEG_INDEPENDENT
      for (int i = 0; i < Channels * width; ++i) {
        out[i] = Out(means[i] + (std::is_integral_v<Out> ? 0.5f : 0));
      }
    }
  });
  return result;
}

}  // namespace

Field resample(FloatView field, const Placement& placement, int height, int width) {
  return interpolate<1>(field, placement, height, width, {1});
}

Flow resample(FlowView flow, const Placement& placement, int height, int width) {
  return interpolate<2>(flow, placement, height, width,
                        {1 / placement.scale[0], 1 / placement.scale[1]});
}

Colours resample(ColourView image, const Placement& placement, int height, int width) {
  return average<std::uint8_t>(image, placement, height, width);
}

Field resample(ByteView mask, const Placement& placement, int height, int width) {
  return average<float>(mask, placement, height, width);
}

Flow spread_flow(FlowView flow, FloatView weights, int cell) {
  const int rows = (flow.height - 1) / cell + 1, columns = (flow.width - 1) / cell + 1;
  std::array<Field, 3> sums;  // of the weighted x and y, and of the weights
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
  for (Field& sum : sums) {
    const Field far = box_mean(sum, 6);
    const float anywhere = std::accumulate(far.view().begin(), far.view().end(), 0.f) / far.size();
    sum = box_mean(box_mean(sum, 1), 1);
    for (int i = 0; i < sum.size(); ++i) sum[i] += 0.02f * far[i] + 1e-4f * anywhere;
  }
  Flow means(rows, columns);  // in cells
  for (int i = 0; i < means.size(); ++i) {
    for (const int c : {0, 1}) means[2 * i + c] = sums[c][i] / (cell * sums[2][i] + 1e-9f);
  }
  const float step = 1.f / cell, start = step - 0.5f;
  return resample(FlowView(means), {{start, start}, {step, step}}, flow.height, flow.width);
}

std::vector<Field> pull(const std::vector<FloatView>& fields, const Placement& placement,
                        FlowView flow) {
  auto pulled = unset_fields(fields.size(), flow.height, flow.width);
  RowWarp warp(fields.front().height, fields.front().width, flow.width);
  vectorised([&, width = flow.width] {
    for (int y = 0; y < flow.height; ++y) {
      warp.aim(y, flow.row(y), placement);
      for (std::size_t k = 0; k < fields.size(); ++k) {
        float* out = &pulled[k](y, 0);
        warp.sample(fields[k], out);
        for (int x = 0; x < width; ++x) out[x] *= warp.inside()[x];
      }
    }
  });
  return pulled;
}

std::vector<Field> mismatches(ColourView lab, ColourView other, std::array<float, 2> shift,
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
