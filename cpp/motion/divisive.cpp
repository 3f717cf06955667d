#include "motion/divisive.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "common/simd.h"

namespace vseg {
namespace {

// The `count` worst-fitting matches of the group in which their errors have the largest sum.
std::vector<int> largest_outliers(const Matches& matches, const AffineGroups& groups, int count) {
  using Outlier = std::pair<float, int>;
  // For each group a list in falling order, whose last entry is the bar to pass.
  std::vector<Outlier> worst(groups.count() * count, {-1.f, 0});
  for (int i = 0; i < matches.size(); ++i) {
    const int group = groups.labels[i];
    if (group == kNoGroup) continue;
    const float residual = groups.motions[group].squared_residual(matches, i);
    Outlier* list = &worst[group * count];
    int place = count - 1;
    if (!(residual > list[place].first)) continue;
    for (; place > 0 && residual > list[place - 1].first; --place) list[place] = list[place - 1];
    list[place] = {residual, i};
  }
  std::vector<int> outliers;
  float largest = 0;
  for (int group = 0; group < groups.count(); ++group) {
    if (groups.sizes[group] < 2 * count) continue;
    const Outlier* list = &worst[group * count];
    float sum = 0;
    for (int i = 0; i < count; ++i) sum += list[i].first;
    if (!(sum > largest)) continue;
    largest = sum;
    outliers.resize(count);
    for (int i = 0; i < count; ++i) outliers[i] = list[i].second;
  }
  return outliers;
}

bool merge_closest_groups(const Matches& matches, const DivisiveOptions& options,
                          AffineGroups& groups) {
  if (groups.live_count() <= options.min_groups) return false;
  const Likeness alike(matches, groups, options);
  float closest = options.max_ratio;
  int kept = kNoGroup, dropped = kNoGroup;
  for (int first = 0; first < groups.count(); ++first) {
    for (int second = first + 1; second < groups.count(); ++second) {
      if (groups.sizes[first] == 0 || groups.sizes[second] == 0) continue;
      const float likeness = alike.of(first, second);
      if (likeness > closest) std::tie(closest, kept, dropped) = std::tie(likeness, first, second);
    }
  }
  if (kept == kNoGroup) return false;
  std::replace(groups.labels.begin(), groups.labels.end(), dropped, kept);
  groups = affine_em(matches, std::move(groups.labels), groups.count());
  return true;
}

// For each group and each motion, the sum over the group's matches of measure(squared residual
// under that motion, under their own).
template <class Measure>
std::vector<double> cross_sums(const Matches& matches, const AffineGroups& groups,
                               const Measure& measure) {
  const int count = groups.count();
  std::vector<double> sums(count * count);
  for (int i = 0; i < matches.size(); ++i) {
    const int group = groups.labels[i];
    if (group == kNoGroup) continue;
    const float own = groups.motions[group].squared_residual(matches, i);
    for (int motion = 0; motion < count; ++motion) {
      sums[group * count + motion] +=
          measure(groups.motions[motion].squared_residual(matches, i), own);
    }
  }
  return sums;
}

}  // namespace

GroupErrors::GroupErrors(const Matches& matches, const AffineGroups& groups)
    : count_(groups.count()) {
  const auto sums = cross_sums(matches, groups, [](float residual, float) { return residual; });
  for (int i = 0; i < count_ * count_; ++i) {
    means_.push_back(float(sums[i] / std::max(groups.sizes[i / count_], 1)));
  }
}

Likeness::Likeness(const Matches& matches, const AffineGroups& groups,
                   const DivisiveOptions& options)
    : count_(groups.count()) {
  const auto ratio = [floor = options.noise_floor](float residual, float own) {
    return std::min((own + floor) / (residual + floor), 1.f);
  };
  const auto for_each_pair = [&](const auto& likeness) {
    for (int i = 0; i < count_ * count_; ++i) values_.push_back(likeness(i / count_, i % count_));
  };
  if (options.by_match) {
    const auto sums = cross_sums(matches, groups, ratio);
    for_each_pair([&](int a, int b) {
      return float(sums[a * count_ + b] + sums[b * count_ + a]) /
             std::max(groups.sizes[a] + groups.sizes[b], 1);
    });
  } else {
    const GroupErrors errors(matches, groups);
    for_each_pair([&](int a, int b) {
      return std::max(ratio(errors.of(a, b), errors.of(a, a)),
                      ratio(errors.of(b, a), errors.of(b, b)));
    });
  }
}

bool split_worst_group(const Matches& matches, const DivisiveOptions& options,
                       const std::vector<float>& weights, AffineGroups& groups) {
  if (groups.live_count() >= options.max_groups) return false;
  const std::vector<int> seeds = largest_outliers(matches, groups, options.seeds);
  if (seeds.empty()) return false;
  const int added = groups.count();
  std::vector<int> labels = groups.labels;
  for (const int seed : seeds) labels[seed] = added;
  AffineGroups split =
      affine_em(matches, std::move(labels), added + 1, weights, options.max_iterations);
  if (split.sizes[added] < options.min_size || split.live_count() <= groups.live_count()) {
    return false;
  }
  const Likeness alike(matches, split, options);
  for (int group = 0; group < added && split.live_count() > options.min_groups; ++group) {
    if (split.sizes[group] == 0) continue;
    if (!(alike.of(group, added) <= options.max_ratio)) return false;
  }
  groups = std::move(split);
  return true;
}

AffineGroups divide(const Matches& matches, std::vector<int> labels, int group_count,
                    const DivisiveOptions& options) {
  AffineGroups groups = affine_em(matches, std::move(labels), group_count);
  while (merge_closest_groups(matches, options, groups)) continue;
  while (split_worst_group(matches, options, {}, groups)) continue;
  return groups;
}

}  // namespace vseg
