#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <vector>

#include "image/quantile.h"

namespace vseg {

inline double variance(const std::vector<float>& values) {
  double sum = 0, squares = 0;
  for (const double value : values) sum += value, squares += value * value;
  const double count = std::max<double>(values.size(), 1);
  return std::max(squares - sum * sum / count, 0.) / count;
}

// 0, 1, ... up to count - 1.
inline std::vector<int> indices(int count) {
  std::vector<int> all(count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

}  // namespace vseg
