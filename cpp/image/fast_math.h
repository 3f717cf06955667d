// Branch-free approximations that the compiler can vectorise, unlike the C library's functions.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace vseg {

inline float square(float x) { return x * x; }

// Unlike std::max, which returns a reference, it vectorises in a reduction.
inline float larger(float one, float other) { return one > other ? one : other; }

inline float clamp(float x, float low, float high) { return std::min(std::max(low, x), high); }

// 0 up to `from`, 1 from `to`, linear between.
inline float ramp(float x, float from, float to) { return clamp((x - from) / (to - from), 0, 1); }

// Natural logarithm of a positive normal number, to about 1e-3.
inline float fast_log(float x) {
  std::int32_t bits;
  std::memcpy(&bits, &x, sizeof bits);
  const float exponent = float((bits >> 23) - 127);
  bits = (bits & 0x007fffff) | 0x3f800000;
  float mantissa;
  std::memcpy(&mantissa, &bits, sizeof bits);
  const float t = mantissa - 1;
  return 0.693147f * exponent + t * (0.986191f + t * (-0.407184f + t * 0.114140f));
}

// Exponential, to about 2e-4 of its value; saturates beyond +-80.
inline float fast_exp(float x) {
  const float shifted = 1.442695f * clamp(x, -80, 80) + 127;
  const std::int32_t whole = std::int32_t(shifted), bits = whole << 23;
  const float t = shifted - float(whole);
  float scale;
  std::memcpy(&scale, &bits, sizeof bits);
  return scale * (1 + t * (0.695502f + t * (0.226270f + t * 0.078228f)));
}

// The probability for these log-odds.
inline float sigmoid(float log_odds) { return 1 / (1 + fast_exp(-log_odds)); }

// The point that lies `share` of the way.
template <class T, class Share>
T mix(const T& from, const T& to, Share share) {
  return from + share * (to - from);
}

}  // namespace vseg
