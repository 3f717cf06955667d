#include "trajectories/affine_em.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "image/simd.h"

namespace vseg {
namespace {

constexpr int kMatchBlock =
    64;  // matches that meet every motion while they are in the nearest cache

// Writes the best group for `count` matches from `first` on.
void nearest_motions(const Matches& matches, const AffineGroups& groups, int first, int count,
                     int* nearest) {
  float least[kMatchBlock];
  std::fill_n(least, kMatchBlock, std::numeric_limits<float>::infinity());
  std::fill_n(nearest, kMatchBlock, kNoGroup);
  const float *x = &matches.x[first], *y = &matches.y[first];
  const float *dx = &matches.dx[first], *dy = &matches.dy[first];
  for (int group = 0; group < groups.count(); ++group) {
    if (groups.sizes[group] == 0) continue;
    const Affine motion = groups.motions[group];
#pragma omp simd
    for (int i = 0; i < count; ++i) {
      const float residual = motion.squared_residual(x[i], y[i], dx[i], dy[i]);
      const int closer = -int(residual < least[i]);
      nearest[i] = (group & closer) | (nearest[i] & ~closer);
      least[i] = std::min(least[i], residual);
    }
  }
}

}  // namespace

AffineGroups affine_em(const Matches& matches, std::vector<int> labels, int group_count,
                       const std::vector<float>& weights, int max_iterations) {
  AffineGroups groups{std::move(labels), std::vector<Affine>(group_count),
                      std::vector<int>(group_count)};
  std::vector<AffineFit> fits(group_count);
  const auto tally = [&](int i, int sign) {
    const int group = groups.labels[i];
    if (group == kNoGroup) return;
    fits[group].add(matches, i, weights.empty() ? sign : sign * weights[i]);
    groups.sizes[group] += sign;
  };
  const auto refit = [&] {
    for (int group = 0; group < group_count; ++group) groups.motions[group] = fits[group].solve();
  };
  vectorised([&] {
    for (int i = 0; i < matches.size(); ++i) tally(i, 1);
    refit();
    AffineGroups before;
    for (int iteration = 0; iteration < max_iterations; ++iteration) {
      before.motions = groups.motions;
      before.sizes = groups.sizes;
      bool moved = false;
      for (int first = 0; first < matches.size(); first += kMatchBlock) {
        const int count = std::min(kMatchBlock, matches.size() - first);
        int nearest[kMatchBlock];
        nearest_motions(matches, before, first, count, nearest);
        if (std::equal(nearest, nearest + count, &groups.labels[first])) continue;
        moved = true;
        // Listing the movers first spares a branch that cannot be predicted.
        int movers[kMatchBlock], mover_count = 0;
        for (int i = 0; i < count; ++i) {
          movers[mover_count] = first + i;
          mover_count += nearest[i] != groups.labels[first + i];
        }
        for (int k = 0; k < mover_count; ++k) {
          tally(movers[k], -1);
          groups.labels[movers[k]] = nearest[movers[k] - first];
          tally(movers[k], 1);
        }
      }
      if (!moved) break;
      refit();
    }
  });
  return groups;
}

}  // namespace vseg
