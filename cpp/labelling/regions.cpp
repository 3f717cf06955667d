#include "labelling/regions.h"

namespace vseg {

std::map<std::int32_t, Region> measure_regions(LabelView labels) {
  std::map<std::int32_t, Region> regions;
  for_each_run(labels, [&](std::int32_t label, int y, int first, int end) {
    Region& region = regions[label];
    const int length = end - first;
    region.area += length;
    region.left = std::min(region.left, first);
    region.right = std::max(region.right, end);
    region.top = std::min(region.top, y);
    region.bottom = y + 1;
    region.centre_x += 0.5 * (first + end - 1) * length;
    region.centre_y += double(y) * length;
  });
  for (auto& [label, region] : regions) {
    region.centre_x /= region.area;
    region.centre_y /= region.area;
  }
  return regions;
}

std::map<std::pair<std::int32_t, std::int32_t>, int> count_overlaps(LabelView first,
                                                                    LabelView second) {
  std::map<std::pair<std::int32_t, std::int32_t>, int> counts;
  for_each_run(first, [&](std::int32_t label, int y, int start, int end) {
    const std::int32_t* row = second.row(y);
    for (int next = start; start < end; start = next) {
      while (next < end && row[next] == row[start]) ++next;
      counts[{label, row[start]}] += next - start;
    }
  });
  return counts;
}

}  // namespace vseg
