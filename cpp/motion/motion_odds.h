#pragma once

#include "motion/cues.h"

namespace vseg {

struct MotionOdds {
  Image<float> log_odds;  // that a pixel belongs to a solid, moving object; the frame's size
  Image<float> moving;    // the mean of the cue kMoving; half size
  Image<float> travel;    // the length of the summed travel, in pixels; half size
};

// Weighs the cues, summed over neighbouring frames, and the frame's own colours.
MotionOdds motion_odds(CueView sums, ColourView lab);

}  // namespace vseg
