// Measuring the regions of a label image.
#pragma once

#include <climits>
#include <map>

#include "image/runs.h"

namespace vseg {

struct Region {
  std::int64_t area = 0;
  // The right and bottom ends lie just outside the region.
  int left = INT_MAX, top = INT_MAX, right = 0, bottom = 0;
  double centre_x = 0, centre_y = 0;

  Rect box() const { return {left, top, right - left, bottom - top}; }
};

std::map<std::int32_t, Region> measure_regions(LabelView labels);

// The 8-connected parts of a mask, numbered from 1 in the order of their first pixels.
struct Components {
  LabelImage labels;
  int count = 0;
};
Components connected_components(ByteView mask);

// The number of pixels that have each pair of labels, `first` other than 0.
std::map<std::pair<std::int32_t, std::int32_t>, int> count_overlaps(LabelView first,
                                                                    LabelView second);

// The mean of `values`, which have the labels' size or half of it, over each label other than 0.
template <int Channels>
std::map<std::int32_t, std::array<double, Channels>> region_means(
    LabelView labels, ImageView<const float, Channels> values) {
  std::map<std::int32_t, std::array<double, Channels>> means;
  std::map<std::int32_t, int> areas;
  const int halved = values.width < labels.width;
  for_each_run(labels, [&](std::int32_t label, int y, int first, int end) {
    auto& sum = means[label];
    areas[label] += end - first;
    const float* row = values.row(std::min(y >> halved, values.height - 1));
    for (int c = 0; c < Channels; ++c) {
      float total = 0;
      for (int x = first; x < end; ++x) {
        total += row[std::min(x >> halved, values.width - 1) * Channels + c];
      }
      sum[c] += total;
    }
  });
  for (auto& [label, sum] : means) {
    for (double& value : sum) value /= areas[label];
  }
  return means;
}

}  // namespace vseg
