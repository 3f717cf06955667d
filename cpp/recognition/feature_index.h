#pragma once

#include <vector>

#include "recognition/features.h"

namespace vseg {

// Approximate nearest neighbours among labelled features. The features are halved again and again
// into leaves of one block each, and a query scans the leaves whose means are nearest to it.
class FeatureIndex {
 public:
  struct Neighbours {
    Image<std::int32_t> rows;  // of the features; -1 where the leaves held too few labels
    Image<float> distances;    // ascending; infinite there
  };

  FeatureIndex(FloatView features, const std::vector<std::int32_t>& labels);

  // For each query, the nearest feature of each of the `count` nearest labels. The result is
  // exact if `leaves` is at least the number of leaves.
  Neighbours nearest(FloatView queries, int count, int leaves) const;

 private:
  FeatureBlocks members_, means_;
  std::vector<std::int32_t> rows_, labels_;  // of each slot in members_
};

}  // namespace vseg
