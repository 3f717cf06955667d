// Tricks with bits. Those of floats that are not negative have the same order as the floats.
#pragma once

#include <bitset>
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

// The place of the lowest bit that is set; there must be one.
inline int lowest_bit(std::uint32_t bits) {
  return int(std::bitset<32>(~bits & (bits - 1)).count());
}

}  // namespace vseg
