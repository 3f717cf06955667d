#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace vseg {

// SplitMix64. The standard distributions differ between libraries, and results must not.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }
  int below(int bound) { return int((next() >> 32) * std::uint64_t(bound) >> 32); }

  template <class T>
  void shuffle(std::vector<T>& values) {
    for (int i = int(values.size()) - 1; i > 0; --i) std::swap(values[i], values[below(i + 1)]);
  }

 private:
  std::uint64_t state_;
};

}  // namespace vseg
