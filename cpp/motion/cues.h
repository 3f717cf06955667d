// What one frame's comparisons say about each pixel, and sums of that along the flow.
#pragma once

#include "motion/comparison.h"
#include "motion/options.h"

namespace vseg {

enum Cue {
  kMoving,       // 0 to 1: how clearly the flow leaves the background's
  kStirring,     // 0 to 1: whether it does so by more than noise, whatever the colours say
  kGain,         // log of how much better the flow explains the colours than the background does
  kConsistency,  // log of the speed over the flow's own errors; low on water, smoke and leaves
  kTravelX,      // pixels against the background; swaying cancels in a sum
  kTravelY,
  kWeight,   // the number of frames that the sums hold
  kPadding,  // so that a pixel fills one vector register
  kCueCount
};

// Half the frame's size.
using Cues = Image<float, kCueCount>;
using CueView = ImageView<const float, kCueCount>;

// Give one comparison twice where there is no other. Their travel is spread over `frames`.
Cues measure_cues(const Comparison& previous, const Comparison& next, int frames,
                  const CueOptions& options);

// Adds to each of `cues` the sums of the neighbour that `link` leads to, faded where the flow is in
// doubt.
std::vector<Cues> add_along_flow(const std::vector<CueView>& cues, CueView neighbour,
                                 const Comparison& link, const CueOptions& options);

}  // namespace vseg
