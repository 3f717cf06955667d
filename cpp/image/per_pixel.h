// Formulas over whole images, each as one vectorised loop.
#pragma once

#include <cmath>
#include <type_traits>

#include "image/fast_math.h"
#include "image/image.h"
#include "image/simd.h"

namespace vseg {

// formula(a, b, ...) of each pixel of one-channel images of one size. A condition gives a mask.
// The formula captures numbers by value, or the loop does not vectorise.
template <class Formula, class First, class... Rest>
auto per_pixel(const Formula& formula, const First& first, const Rest&... rest) {
  using Value = decltype(formula(first[0], rest[0]...));
  using Stored = std::conditional_t<std::is_same_v<Value, bool>, std::uint8_t, Value>;
  auto result = Image<Stored>::unset(first.view().height, first.view().width);
  const auto fill = [](const Formula own, int size, Stored* out, const auto*... in) {
    VSEG_INDEPENDENT
    for (int i = 0; i < size; ++i) out[i] = own(in[i]...);
  };
  vectorised([&] {
    fill(formula, result.size(), result.view().data, first.view().data, rest.view().data...);
  });
  return result;
}

inline Field to_field(ByteView mask) {
  return per_pixel([](std::uint8_t inside) { return float(inside); }, mask);
}

// For probabilities.
inline Field complement(FloatView field) {
  return per_pixel([](float share) { return 1 - share; }, field);
}

template <class Label>
Mask pixels_of(ImageView<const Label> labels, Label wanted) {
  return per_pixel([=](Label label) { return label == wanted; }, labels);
}

template <class Out>
Image<Out> channel_of(ColourView image, int channel) {
  auto plane = Image<Out>::unset(image.height, image.width);
  vectorised([out = plane.view(), in = image.data + channel, size = image.size()] {
    VSEG_INDEPENDENT
    for (int i = 0; i < size; ++i) out[i] = in[3 * i];
  });
  return plane;
}

// The distance between the ends of two flows.
inline Field flow_distance(FlowView first, FlowView second) {
  auto lengths = Field::unset(first.height, first.width);
  vectorised([out = lengths.view(), a = first.data, b = second.data, size = first.size()] {
    VSEG_INDEPENDENT
    for (int i = 0; i < size; ++i) {
      out[i] = std::sqrt(square(a[2 * i] - b[2 * i]) + square(a[2 * i + 1] - b[2 * i + 1]));
    }
  });
  return lengths;
}

// Summed in a fixed number of lanes, so that every CPU gives the same.
inline float sum_of(FloatView field) {
  constexpr int kLanes = 16;
  return vectorised([=] {
    float lanes[kLanes] = {}, sum = 0;
    int i = 0;
    for (; i + kLanes <= field.size(); i += kLanes) {
#pragma omp simd
      for (int k = 0; k < kLanes; ++k) lanes[k] += field[i + k];
    }
    for (; i < field.size(); ++i) sum += field[i];
    for (const float lane : lanes) sum += lane;
    return sum;
  });
}

inline float mean_of(FloatView field) { return sum_of(field) / field.size(); }

}  // namespace vseg
