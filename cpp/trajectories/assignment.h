// Giving each track to the body that explains it best, or to none.
#pragma once

#include <vector>

#include "trajectories/merging.h"

namespace vseg {

struct Clustering {
  std::vector<int> labels;        // for each track: a group from 0, or kNoGroup
  std::vector<float> confidence;  // for each track: the probability of its group; 0 without one
};

// Fits a motion to each of `bodies`, and labels every track of `views`. `leniency` multiplies the
// squared errors at which a track is an outlier.
Clustering assign_tracks(const Views& views, const KeyFrames& keys,
                         const std::vector<Members>& bodies, float leniency);

}  // namespace vseg
