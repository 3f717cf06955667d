// What motion says of each sample. Where an object moves as its background does, that is little.
#pragma once

#include "engine/outline/options.h"
#include "engine/outline/view.h"

namespace vseg {

// A rough idea of a view's samples, each from 0 to 1.
struct Expectation {
  Field object, background;
  Field reliable;  // the flow is
  Field covered;   // the background was hidden in the view's first side
};

struct MotionCues {
  Field log_odds;
  // The log of how much better the object's motion explains a sample than the camera's does.
  Field gain;
};

// Compares the motions of an object and its background.
class Motion {
 public:
  explicit Motion(const MotionOptions& options) : options_(options) {}

  MotionCues cues(const View& view, const Expectation& expected);

 private:
  MotionOptions options_;
  float sway_ = 0;
};

}  // namespace vseg
