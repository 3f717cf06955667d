// Classification EM over affine motions (Zhao 2019, algorithm 1).
#pragma once

#include <algorithm>
#include <vector>

#include "trajectories/affine.h"

namespace vseg {

inline constexpr int kNoGroup = -1;

struct AffineGroups {
  std::vector<int> labels;      // for each match: an index into `motions`, or kNoGroup
  std::vector<Affine> motions;  // for each group
  std::vector<int> sizes;       // for each group; one that loses all its matches stays, with 0

  int count() const { return int(motions.size()); }
  int live_count() const { return count() - int(std::count(sizes.begin(), sizes.end(), 0)); }
};

// Alternates between fitting each group and moving each match to the motion that fits it best,
// until nothing moves. `labels` are below `group_count`, or kNoGroup for a match that takes no
// part in the first fit. `weights` has an entry for each match, or none for equal weights.
AffineGroups affine_em(const Matches& matches, std::vector<int> labels, int group_count,
                       const std::vector<float>& weights = {}, int max_iterations = 20);

}  // namespace vseg
