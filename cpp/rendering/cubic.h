// Keys's cubic convolution, as sharp as OpenCV's.
#pragma once

#include <array>

namespace vseg {

// Of the samples at -1, 0, 1 and 2, for a place `t` from 0 to 1.
inline std::array<float, 4> cubic_weights(float t) {
  constexpr float kSharpness = -0.75f;
  const float u = 1 - t, before = kSharpness * t * u * u, after = kSharpness * u * t * t;
  const float second = t * t * (3 - 2 * t) - before;
  return {before, 1 - before - second - after, second, after};
}

}  // namespace vseg
