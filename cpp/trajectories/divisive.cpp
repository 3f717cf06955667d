#include "trajectories/divisive.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "image/fast_math.h"
#include "image/simd.h"
#include "trajectories/matches.h"

namespace vseg {
namespace {

constexpr int kLanes = 8;    // sums are kept apart by lane, so that any instruction set agrees
constexpr int kBlock = 256;  // matches
constexpr int kMatchesPerSeed = 40, kMatchesPerMember = 12;  // of a new group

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

// For each group and each motion, the sum of the squared residuals of the group's matches.
std::vector<double> cross_sums(const Matches& matches, const AffineGroups& groups) {
  std::vector<double> sums(groups.count() * groups.count());
  for_each_block(matches, groups, [&](int first, int count, const float* residuals, const float*) {
    int labels[kBlock];
    std::fill(std::copy_n(&groups.labels[first], count, labels), labels + kBlock, kNoGroup);
    for (int motion = 0; motion < groups.count(); ++motion) {
      const float* values = residuals + motion * kBlock;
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
  const float weight = motion_weight(matches);
  std::vector<std::pair<float, int>> distances;
  for (int i = 0; i < matches.size(); ++i) {
    if (labels[i] != labels[seed]) continue;
    const auto apart = [&](const std::vector<float>& values) {
      return square(values[i] - values[seed]);
    };
    distances.emplace_back(
        apart(matches.x) + apart(matches.y) + weight * (apart(matches.dx) + apart(matches.dy)), i);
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
  const bool wanted = groups.live_count() <= options.min_groups;
  const int least =
      wanted ? options.outliers
             : std::max(options.outliers,
                        std::min(options.neighbours, matches.size() / kMatchesPerMember));
  const auto small = [&](int size) { return size < least; };
  if (std::any_of(groups.sizes.begin() + first_new, groups.sizes.end(), small)) return false;
  if (wanted) return true;
  const GroupErrors errors(matches, groups);
  for (int added = first_new; added < groups.count(); ++added) {
    for (int group = 0; group < added; ++group) {
      if (groups.sizes[group] == 0) continue;
      if (!(errors.ratio(group, added, options.noise_floor) <= options.max_ratio)) return false;
    }
  }
  return true;
}

}  // namespace

GroupErrors::GroupErrors(const Matches& matches, const AffineGroups& groups)
    : count_(groups.count()) {
  const std::vector<double> sums = cross_sums(matches, groups);
  for (int i = 0; i < count_ * count_; ++i) {
    means_.push_back(float(sums[i] / std::max(groups.sizes[i / count_], 1)));
  }
}

float GroupErrors::ratio(int first, int second, float noise_floor) const {
  const auto one_way = [&](int group, int other) {
    return std::min((of(group, group) + noise_floor) / (of(group, other) + noise_floor), 1.f);
  };
  return std::max(one_way(first, second), one_way(second, first));
}

AffineGroups divide(const Matches& matches, AffineGroups groups, const DivisiveOptions& options,
                    const std::vector<float>& weights) {
  AffineGroups split = groups;
  while (split.count() < groups.count() + options.lookahead) {
    const int added = split.count(), live = split.live_count();
    if (live >= options.max_groups) break;
    std::vector<int> seeds = largest_outliers(matches, split, options.outliers);
    if (seeds.empty()) break;
    if (options.neighbours > 0)
      seeds = nearest_to(matches, split.labels, seeds[0], options.neighbours);
    for (const int seed : seeds) split.labels[seed] = added;
    split = affine_em(matches, std::move(split.labels), added + 1, weights);
    if (split.live_count() <= live) break;
    if (are_distinct(matches, split, groups.count(), options)) groups = split;
  }
  return groups;
}

}  // namespace vseg
