// What an object looks like: in the key frame, over the clip, and lately.
#pragma once

#include "engine/outline/options.h"
#include "engine/picture.h"
#include "features/histogram.h"

namespace vseg {

struct Looks {
  Field log_odds;
  Field familiarity;  // the log-odds of the two models that are slow to be misled
  Field by_key;       // those of the key frame alone
};

class Appearance {
 public:
  // `place` gives the picture's samples in radii from the object's centre. `whole` is the entire
  // key frame, so that look-alikes far off are known as background.
  Appearance(const Picture& picture, const Placement& place, FloatView mask, const Picture& whole,
             int samples, const AppearanceOptions& options);

  // `colours` are the picture's colour bins.
  Looks judge(const Picture& picture, const Bins& colours, const Placement& place);
  // With the log-odds of another model in place of those that are learned as frames go by.
  Looks judge_with(const Picture& picture, FloatView strategy) const;
  // From the picture that `judge` saw last.
  void learn(FloatView mask, float trust);

 private:
  AppearanceOptions options_;
  JointHistogram key_, lasting_, recent_;
  Bins lasting_bins_, recent_bins_;
};

}  // namespace vseg
