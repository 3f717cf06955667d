// Finding the number of affine motions by splitting and merging (Zhao 2019, 6.2.2).
#pragma once

#include <vector>

#include "trajectories/affine_em.h"

namespace vseg {

struct DivisiveOptions {
  int max_groups = 8;
  int min_groups = 1;  // up to this number, a new group need not be distinct
  int seeds = 5;       // the worst matches of a group, which start a new one
  // If above 0, so many matches that lie and move nearest to the very worst start it instead. The
  // worst few may belong to different objects.
  int near_seeds = 0;
  // Splits that may be tried in a row. Among three motions, the first leaves a mixed group.
  int lookahead = 1;
  int min_size = 5;          // matches that a new group must keep
  int max_iterations = 20;   // of the EM that follows a split
  float max_ratio = 0.1f;    // of a group's own mean error to its error under another's motion
  float noise_floor = 0.1f;  // px^2 added to both errors, so that noise alone splits nothing
  bool by_match = false;     // take that ratio for each match and average it; see Likeness
};

// The mean squared residual of each group's matches under each group's motion.
class GroupErrors {
 public:
  GroupErrors(const Matches& matches, const AffineGroups& groups);

  float of(int group, int motion) const { return means_[group * count_ + motion]; }

 private:
  int count_;
  std::vector<float> means_;
};

// Near 0 when two groups each fit the other's motion far worse than their own; near 1 when one
// motion would do for both. The thesis compares mean errors (6.8). Comparing match by match also
// notices two faces of one turning body, since the matches along their edge fit both.
class Likeness {
 public:
  Likeness(const Matches& matches, const AffineGroups& groups, const DivisiveOptions& options);

  float of(int first, int second) const { return values_[first * count_ + second]; }

 private:
  int count_;
  std::vector<float> values_;
};

// Appends a group made of the worst-fitting matches of the group with the largest outliers, and
// runs EM; with lookahead, perhaps several. Returns false, with `groups` unchanged, if what is new
// is not distinct from the rest.
bool split_worst_group(const Matches& matches, const DivisiveOptions& options,
                       const std::vector<float>& weights, AffineGroups& groups);

// Runs EM from `labels`, merges groups that are alike, then splits for as long as that gives
// distinct groups. Groups keep their indices, so one that was merged away has size 0.
AffineGroups divide(const Matches& matches, std::vector<int> labels, int group_count,
                    const DivisiveOptions& options);

}  // namespace vseg
