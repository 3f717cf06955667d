// Clustering whole trajectories into rigid bodies, with or without their number.
#pragma once

#include "trajectories/clustering/assignment.h"

namespace vseg {

// Splits a sample of the tracks into pieces that move alike, merges the pieces that are one rigid
// body, and gives every track to a body. `count` is their number, or 0 to find it.
Clustering cluster_rigid(const Views& views, int count, const RigidOptions& options);

// Two pieces that could merge, as an example to fit MergeOptions::weights to.
struct MergeExample {
  int round;      // merges before it
  bool is_right;  // most tracks of both have one true label
  float share;    // of the sampled tracks, in the smaller piece
  MergeCues cues;
};

// Merges only what `truth` allows, likeliest first, and lists every pair in every round.
std::vector<MergeExample> merge_examples(const Views& views, const std::vector<int>& truth,
                                         const RigidOptions& options);

}  // namespace vseg
