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
  const GroupErrors errors(matches, groups);
  float closest = options.max_ratio;
  int kept = kNoGroup, dropped = kNoGroup;
  for (int first = 0; first < groups.count(); ++first) {
    for (int second = first + 1; second < groups.count(); ++second) {
      if (groups.sizes[first] == 0 || groups.sizes[second] == 0) continue;
      const float likeness = errors.likeness(first, second, options.noise_floor);
      if (likeness > closest) std::tie(closest, kept, dropped) = std::tie(likeness, first, second);
    }
  }
  if (kept == kNoGroup) return false;
  std::replace(groups.labels.begin(), groups.labels.end(), dropped, kept);
  groups = affine_em(matches, std::move(groups.labels), groups.count());
  return true;
}

}  // namespace

GroupErrors::GroupErrors(const Matches& matches, const AffineGroups& groups)
    : count_(groups.count()), means_(count_ * count_) {
  std::vector<double> sums(means_.size());
  for (int i = 0; i < matches.size(); ++i) {
    const int group = groups.labels[i];
    if (group == kNoGroup) continue;
    for (int motion = 0; motion < count_; ++motion) {
      sums[group * count_ + motion] += groups.motions[motion].squared_residual(matches, i);
    }
  }
  for (int i = 0; i < count_ * count_; ++i) {
    means_[i] = float(sums[i] / std::max(groups.sizes[i / count_], 1));
  }
}

float GroupErrors::likeness(int first, int second, float noise_floor) const {
  return std::max((of(first, first) + noise_floor) / (of(first, second) + noise_floor),
                  (of(second, second) + noise_floor) / (of(second, first) + noise_floor));
}

bool split_worst_group(const Matches& matches, const DivisiveOptions& options,
                       const std::vector<float>& weights, AffineGroups& groups) {
  if (groups.live_count() >= options.max_groups) return false;
  const std::vector<int> seeds = largest_outliers(matches, groups, options.min_size);
  if (seeds.empty()) return false;
  const int added = groups.count();
  std::vector<int> labels = groups.labels;
  for (const int seed : seeds) labels[seed] = added;
  AffineGroups split = affine_em(matches, std::move(labels), added + 1, weights);
  if (split.sizes[added] < options.min_size || split.live_count() <= groups.live_count()) {
    return false;
  }
  const GroupErrors errors(matches, split);
  for (int group = 0; group < added && split.live_count() > options.min_groups; ++group) {
    if (split.sizes[group] == 0) continue;
    if (!(errors.likeness(group, added, options.noise_floor) <= options.max_ratio)) return false;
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
