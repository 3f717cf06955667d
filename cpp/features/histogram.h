#pragma once

#include <cmath>
#include <vector>

#include "features/bins.h"

namespace vseg {

// The pixels of object and of background that every bin starts with.
struct Prior {
  Prior(float both) : object(both), background(both) {}
  Prior(float object, float background) : object(object), background(background) {}
  float object, background;
};

// Counts of object and background in each of the bins.
class JointHistogram {
 public:
  // The tables suit images of so many pixels.
  explicit JointHistogram(int samples);

  // Scales what has been learned by `keep`, in (0, 1].
  void fade(float keep);

  // Counts each pixel with the given shares of `weight`.
  void learn(const Bins& bins, FloatView object, FloatView background, float weight = 1);

  // log((object + prior) / (background + prior)) of the counts at each pixel, within +-limit.
  Field log_odds(const Bins& bins, Prior prior, float limit = INFINITY) const;

 private:
  int table_size_;  // a power of two
  // Fading raises the weight of later frames instead of touching every count.
  float gain_ = 1;
  // Indexed by shift, bin, and then object or background.
  std::vector<float> counts_;
};

// Lets the pixels that are alike within one image vote on each other's labels.
Field consensus(const Bins& bins, FloatView object, FloatView background, float prior, float limit);

}  // namespace vseg
