// Joining the affine groups of a stream into rigid bodies (Zhao 2019, chapter 7).
#pragma once

#include "trajectories/clustering/options.h"
#include "trajectories/online_grouper.h"

namespace vseg {

// The grouper of the methods `aem` and `aem+`. It errs towards too many groups, for join_groups.
OnlineGrouper::Options aem_options(int count, Reliability reliability);

// For each group, its body from 0, judged by the frames that the store holds. An affine motion fits
// only one face of a body that turns. `count` is the number of bodies, or 0 to find it.
std::vector<int> join_groups(const TrackStore& store, const OnlineGrouper& grouper, int count,
                             const RigidOptions& options);

}  // namespace vseg
