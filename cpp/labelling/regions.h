// Measuring the regions of a label image.
#pragma once

#include <climits>
#include <map>

#include "image/image.h"
#include "image/simd.h"

namespace vseg {

struct Region {
  std::int64_t area = 0;
  // The right and bottom ends lie just outside the region.
  int left = INT_MAX, top = INT_MAX, right = 0, bottom = 0;
  double centre_x = 0, centre_y = 0;
};

// Calls visit(label, y, first, end) for each horizontal run of one label other than 0.
template <class Visit>
void for_each_run(LabelView labels, const Visit& visit) {
  constexpr int kBlock = 32;
  vectorised([&, labels] {
    for (int y = 0; y < labels.height; ++y) {
      const std::int32_t* row = labels.row(y);
      for (int first = 0, end = 0; first < labels.width; first = end) {
        const std::int32_t label = row[first];
        for (; end + kBlock <= labels.width; end += kBlock) {
          std::int32_t differs = 0;
#pragma omp simd reduction(| : differs)
          for (int k = 0; k < kBlock; ++k) differs |= row[end + k] ^ label;
          if (differs) break;
        }
        while (end < labels.width && row[end] == label) ++end;
        if (label != 0) visit(label, y, first, end);
      }
    }
  });
}

std::map<std::int32_t, Region> measure_regions(LabelView labels);

// The number of pixels that have each pair of labels, `first` other than 0.
std::map<std::pair<std::int32_t, std::int32_t>, int> count_overlaps(LabelView first,
                                                                    LabelView second);

// The mean of `values` over each label other than 0.
template <int Channels>
std::map<std::int32_t, std::array<double, Channels>> region_means(
    LabelView labels, ImageView<const float, Channels> values) {
  std::map<std::int32_t, std::array<double, Channels>> means;
  std::map<std::int32_t, int> areas;
  for_each_run(labels, [&](std::int32_t label, int y, int first, int end) {
    auto& sum = means[label];
    areas[label] += end - first;
    for (int x = first; x < end; ++x) {
      for (int c = 0; c < Channels; ++c) sum[c] += values.pixel(y, x)[c];
    }
  });
  for (auto& [label, sum] : means) {
    for (double& value : sum) value /= areas[label];
  }
  return means;
}

}  // namespace vseg
