#include "trajectories/divisive.h"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

#include "image/fast_math.h"
#include "image/simd.h"

namespace vseg {
namespace {

constexpr int kLanes = 8;    // sums are kept apart by lane, so that any instruction set agrees
constexpr int kBlock = 256;  // matches
constexpr float kLookaheadStrictness = 0.5f;  // of the largest ratio: more tries find more by luck
constexpr int kMatchesPerSeed = 40;
constexpr float kSeedMotionWeight = 3e4f;  // of squared displacement against squared position

// Calls visit(first, count, residuals, own) for each block of matches, with their squared
// residuals under every motion, in rows of kBlock, and under that of their own group.
template <class Visit>
void for_each_block(const Matches& matches, const AffineGroups& groups, const Visit& visit) {
  std::vector<float> residuals(groups.count() * kBlock);
  vectorised([&] {
    for (int first = 0; first < matches.size(); first += kBlock) {
      const int count = std::min(kBlock, matches.size() - first);
      const int* labels = &groups.labels[first];
      float own[kBlock] = {};
      for (int group = 0; group < groups.count(); ++group) {
        const Affine motion = groups.motions[group];
        float* row = &residuals[group * kBlock];
#pragma omp simd
        for (int i = 0; i < count; ++i) {
          row[i] = motion.squared_residual(matches, first + i);
          own[i] += labels[i] == group ? row[i] : 0;
        }
      }
      visit(first, count, residuals.data(), own);
    }
  });
}

// For each group and each motion, the sum over the group's matches of measure(squared residual
// under that motion, under their own).
template <class Measure>
std::vector<double> cross_sums(const Matches& matches, const AffineGroups& groups,
                               const Measure& measure) {
  std::vector<double> sums(groups.count() * groups.count());
  for_each_block(
      matches, groups, [&](int first, int count, const float* residuals, const float* own) {
        int labels[kBlock];
        std::fill(std::copy_n(&groups.labels[first], count, labels), labels + kBlock, kNoGroup);
        for (int motion = 0; motion < groups.count(); ++motion) {
          float values[kBlock];
          for (int i = 0; i < kBlock; ++i)
            values[i] = measure(residuals[motion * kBlock + i], own[i]);
          for (int group = 0; group < groups.count(); ++group) {
            float lanes[kLanes] = {};
            for (int start = 0; start < count; start += kLanes) {
#pragma omp simd
              for (int i = 0; i < kLanes; ++i) {
                const float value = values[start + i];
                lanes[i] += labels[start + i] == group ? value : 0;
              }
            }
            sums[group * groups.count() + motion] += std::accumulate(lanes, lanes + kLanes, 0.f);
          }
        }
      });
  return sums;
}

// The `count` worst-fitting matches of the group in which their errors have the largest sum.
std::vector<int> largest_outliers(const Matches& matches, const AffineGroups& groups, int count) {
  using Outlier = std::pair<float, int>;
  // For each group a list in falling order, whose last entry is the bar to pass.
  std::vector<Outlier> worst(groups.count() * count, {-1.f, 0});
  for_each_block(matches, groups, [&](int first, int size, const float*, const float* own) {
    for (int i = 0; i < size; ++i) {
      const int group = groups.labels[first + i];
      if (group == kNoGroup) continue;
      Outlier* list = &worst[group * count];
      int place = count - 1;
      if (!(own[i] > list[place].first)) continue;
      for (; place > 0 && own[i] > list[place - 1].first; --place) list[place] = list[place - 1];
      list[place] = {own[i], first + i};
    }
  });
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

// The matches of its group that are most like `seed`: `count`, or more in a large group, so that
// they span enough of the image to give a motion; and at most half of the group.
std::vector<int> nearest_to(const Matches& matches, const std::vector<int>& labels, int seed,
                            int count) {
  std::vector<std::pair<float, int>> distances;
  for (int i = 0; i < matches.size(); ++i) {
    if (labels[i] != labels[seed]) continue;
    const auto apart = [&](const std::vector<float>& values) {
      return square(values[i] - values[seed]);
    };
    distances.emplace_back(apart(matches.x) + apart(matches.y) +
                               kSeedMotionWeight * (apart(matches.dx) + apart(matches.dy)),
                           i);
  }
  const int size = int(distances.size());
  std::vector<int> nearest(std::min(std::max(count, size / kMatchesPerSeed), size / 2));
  std::nth_element(distances.begin(), distances.begin() + nearest.size(), distances.end());
  for (std::size_t i = 0; i < nearest.size(); ++i) nearest[i] = distances[i].second;
  return nearest;
}

// Whether the groups from `first_new` on are large enough, and unlike all before them.
bool are_distinct(const Matches& matches, const AffineGroups& groups, int first_new,
                  const DivisiveOptions& options) {
  const auto small = [&](int size) { return size < options.min_size; };
  if (std::any_of(groups.sizes.begin() + first_new, groups.sizes.end(), small)) return false;
  if (groups.live_count() <= options.min_groups) return true;
  const float bar = options.max_ratio * (groups.count() > first_new + 1 ? kLookaheadStrictness : 1);
  const Likeness alike(matches, groups, options);
  for (int added = first_new; added < groups.count(); ++added) {
    for (int group = 0; group < added; ++group) {
      if (groups.sizes[group] > 0 && !(alike.of(group, added) <= bar)) return false;
    }
  }
  return true;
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
  AffineGroups split = groups;
  for (int tries = 0; tries < options.lookahead; ++tries) {
    const int added = split.count(), live = split.live_count();
    if (live >= options.max_groups) return false;
    std::vector<int> seeds = largest_outliers(matches, split, options.seeds);
    if (seeds.empty()) return false;
    if (options.near_seeds > 0)
      seeds = nearest_to(matches, split.labels, seeds[0], options.near_seeds);
    for (const int seed : seeds) split.labels[seed] = added;
    split = affine_em(matches, std::move(split.labels), added + 1, weights, options.max_iterations);
    if (split.live_count() <= live) return false;
    if (are_distinct(matches, split, groups.count(), options)) {
      groups = std::move(split);
      return true;
    }
  }
  return false;
}

AffineGroups divide(const Matches& matches, std::vector<int> labels, int group_count,
                    const DivisiveOptions& options) {
  AffineGroups groups = affine_em(matches, std::move(labels), group_count);
  while (merge_closest_groups(matches, options, groups)) continue;
  while (split_worst_group(matches, options, {}, groups)) continue;
  return groups;
}

}  // namespace vseg
