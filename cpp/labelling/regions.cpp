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

Components connected_components(ByteView mask) {
  struct Run {
    int y, first, end;
    int parent;  // an earlier run of its component, or itself
  };
  std::vector<Run> runs;
  const auto root = [&](int i) {
    while (runs[i].parent != i) i = runs[i].parent = runs[runs[i].parent].parent;
    return i;
  };
  int above = 0;  // the first run that a later one may still touch
  for_each_run(mask, [&](std::uint8_t, int y, int first, int end) {
    const int own = int(runs.size());
    runs.push_back({y, first, end, own});
    while (runs[above].y < y - 1 || (runs[above].y < y && runs[above].end < first)) ++above;
    for (int i = above; runs[i].y < y && runs[i].first <= end; ++i) {
      const int one = root(i), other = root(own);
      runs[std::max(one, other)].parent = std::min(one, other);
    }
  });
  Components parts{LabelImage(mask.height, mask.width)};
  for (const Run& run : runs) {
    const Run& parent = runs[run.parent];
    const int label = &parent == &run ? ++parts.count : parts.labels(parent.y, parent.first);
    std::fill_n(&parts.labels(run.y, run.first), run.end - run.first, label);
  }
  return parts;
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
