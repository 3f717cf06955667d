// The bits of floats that are not negative have the same order as the floats.
#pragma once

#include <cstdint>
#include <cstring>

namespace vseg {

inline std::int32_t bits_of(float value) {
  std::int32_t bits;
  std::memcpy(&bits, &value, sizeof bits);
  return bits;
}

inline float float_of(std::int32_t bits) {
  float value;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

}  // namespace vseg
