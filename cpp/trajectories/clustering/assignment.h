// Giving each track to the body that explains it best, or to none.
#pragma once

#include <vector>

#include "trajectories/clustering/options.h"
#include "trajectories/clustering/steps.h"

namespace vseg {

struct Clustering {
  std::vector<int> labels;        // for each track: a group from 0, or kNoGroup
  std::vector<float> confidence;  // for each track: the probability of its group; 0 without one
};

struct Assignment : Clustering {
  Members deforming;  // they fit their body badly, but move like their neighbours
};

// Fits a motion to each of `bodies`, and labels the listed tracks. The others get kNoGroup.
Assignment assign_tracks(const Views& views, const KeyFrames& keys, const Members& tracks,
                         const std::vector<Members>& bodies, const RigidOptions& options);

}  // namespace vseg
