// Where an object is and how it moves, the parts that are hidden for now included.
#pragma once

#include "engine/sighting.h"

namespace vseg {

// The visible share below which an object counts as lost.
inline constexpr double kLostShare = 0.3;

// Grows with the mask at once, but keeps its size and speed when the mask suddenly shrinks.
class Extent : public Shape, public Movement {
 public:
  explicit Extent(const Sighting& seen) : Shape(seen), Movement(seen), last_seen(centre) {}

  bool lost() const { return frames_lost > 0; }
  // The side of a square of its area.
  double radius() const { return std::sqrt(area); }
  // The Mahalanobis distance of each pixel of a box. A solid ellipse ends at 2.
  Field deviations(const Rect& box) const;

  void move(const Point& offset) { low += offset, high += offset, centre += offset; }
  void scale(double area_ratio) { area *= area_ratio, spread *= area_ratio; }

  // Moves into the next frame: by its flow, or on its old course as far as it was hidden.
  void predict(const Moment& moment);
  // `seen` may be null. If a contest has `placed` it among others, the mask says little of its
  // size or place.
  void observe(const Sighting* seen, bool placed);

  double visible = 1;  // the share of its usual area that the last mask had
  Point last_seen;
  int frames_lost = 0;

 private:
  double flow_trust_ = 1;
};

}  // namespace vseg
