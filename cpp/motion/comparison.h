// Comparing a frame with one neighbour, under its own flow and under the background's motion.
#pragma once

#include <optional>
#include <utility>

#include "image/image.h"
#include "motion/background_motion.h"

namespace vseg {

// All images have half the frame's size. Lengths are in the frame's pixels, but for `flow`.
struct Comparison {
  Image<float, 2> flow;      // into the neighbour, in half-size pixels
  Image<float, 2> relative;  // flow less the main surface's motion, forward in time
  Image<float> speed;        // the length of what parallax does not explain of it
  Image<float> round_trip;   // see round_trip_error()
  Image<float> flow_error, background_error;  // Lab distance from the warped neighbour
  float change = 0;   // the most that any small patch differs in place, in Lab units
  float fastest = 0;  // the most explained_speed() of any small patch
  Mask changed;       // plainly, and not by the background's motion
  // 0 to 1: how badly flow links those pixels. None if there are next to none.
  std::optional<float> unlinked;
  Image<float> shared;  // 1 where the neighbour shows the same background; else 0
};

// Flow counts as far as it explains more of the colours than the background's motion does.
inline float explained_speed(float speed, float flow_error, float background_error) {
  constexpr float kHalfExplained = 2;
  const float saved = std::max(background_error - flow_error, 0.f);
  return speed * saved / (saved + kHalfExplained);
}

// Of the Lab image `earlier` with `later`, and of `later` with `earlier`. `forward` lies on the
// first.
std::pair<Comparison, Comparison> compare(ColourView earlier, ColourView later, FlowView forward,
                                          FlowView backward, const BackgroundMotion& background);

}  // namespace vseg
