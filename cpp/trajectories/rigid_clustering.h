// Clustering whole trajectories into rigid bodies, with or without their number.
#pragma once

#include "trajectories/assignment.h"

namespace vseg {

// Splits a sample of the tracks into pieces that move alike, merges the pieces that are one rigid
// body, and refines the bodies by EM. `count` is their number, or 0 to find it.
Clustering cluster_rigid(Views views, int count);

}  // namespace vseg
