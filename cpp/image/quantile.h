#pragma once

#include <algorithm>
#include <vector>

namespace vseg {

// The value that `share` of `values` lie below. There must be at least one, and no NaN.
template <class T>
T quantile(std::vector<T> values, double share) {
  const auto place = values.begin() + std::ptrdiff_t(share * (values.size() - 1) + 0.5);
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

}  // namespace vseg
