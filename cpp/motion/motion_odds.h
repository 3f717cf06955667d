#pragma once

#include "motion/cues.h"

namespace vseg {

struct MotionOdds {
  Image<float> log_odds;  // that a pixel belongs to a solid, moving object; the frame's size
  Image<float> stirring;  // the mean of the cue kStirring; half size
  Image<float> travel;    // the length of the summed travel, in pixels; half size
  float dynamic = 0;  // 0 to 1: how much the whole background looks like water, smoke or the like
};

// Weighs the cues, summed over neighbouring frames, and the frame's own colours. These count for
// more in a shot that is `dynamic`, from 0 to 1.
MotionOdds motion_odds(CueView sums, ColourView lab, float dynamic, const OddsOptions& options);

}  // namespace vseg
