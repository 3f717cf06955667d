// Finding an object again after it was hidden or out of the frame.
#pragma once

#include "engine/extent.h"
#include "engine/outline/options.h"
#include "features/histogram.h"

namespace vseg {

// Learns against all that lies in its reach, so that nothing seen beside the object passes for it.
class Search {
 public:
  Search(int samples, const OutlineOptions& options)
      : options_(options.search), keep_(options.appearance.recent_keep), histogram_(2 * samples) {}

  // `whole` is the entire frame, and `mask` lies on `window`.
  void learn(const Picture& whole, FloatView mask, const Window& window, const Extent& extent);

  // Where the object is, if it clearly shows away from `extent` and where no other is.
  std::optional<Point> find(const Picture& whole, const Extent& extent,
                            const std::vector<const Extent*>& others) const;

 private:
  // How well a square of the object's area fits at each of some samples of the frame.
  Field scores(const Picture& whole, const Rect& samples, double radius) const;
  float score_at(const Picture& whole, const Extent& extent) const;

  SearchOptions options_;
  float keep_;
  JointHistogram histogram_;
  std::optional<float> usual_score_;
};

}  // namespace vseg
