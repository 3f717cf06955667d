// Finding the number of affine motions by splitting (Zhao 2019, 6.2.2).
#pragma once

#include <vector>

#include "trajectories/affine_em.h"

namespace vseg {

// The defaults are the thesis's.
struct DivisiveOptions {
  int max_groups = 8;
  int min_groups = 1;        // up to this number, a new group need not be distinct
  int outliers = 5;          // the worst matches of a group, which start a new one; the thesis's q
  float max_ratio = 0.1f;    // of a group's own mean error to its error under another's motion: w
  float noise_floor = 0.1f;  // px^2 added to both errors, so that noise alone splits nothing
  // If above 0, so many matches that lie and move nearest to the very worst start the new group,
  // which must keep as many, or a twelfth of all. The worst few may belong to different objects.
  int neighbours = 0;
  // Splits that may be tried in a row. Among equal movers, the first few leave mixed groups.
  int lookahead = 1;
};

// The mean squared residual of each group's matches under each group's motion.
class GroupErrors {
 public:
  GroupErrors(const Matches& matches, const AffineGroups& groups);

  float of(int group, int motion) const { return means_[group * count_ + motion]; }

  // The thesis's 6.8: near 0 when two groups each fit the other's motion far worse than their own,
  // and 1 when one motion would do for both.
  float ratio(int first, int second, float noise_floor) const;

 private:
  int count_;
  std::vector<float> means_;
};

// Splits the group with the largest outliers and runs EM, for as long as that gives groups that are
// distinct from the rest. They are appended. `weights` are as for affine_em.
AffineGroups divide(const Matches& matches, AffineGroups groups, const DivisiveOptions& options,
                    const std::vector<float>& weights = {});

}  // namespace vseg
