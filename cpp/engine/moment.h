// What the engine is given for each frame. The caller keeps the pixels alive.
#pragma once

#include <mutex>
#include <optional>

#include "engine/picture.h"

namespace vseg {

// Samples in the window of a lone object, and of a whole frame. Twice as many add a point of J.
inline constexpr int kWindowSamples = 32'000;

// The frame before or after the current one. Flows have the working size.
struct Neighbour {
  ColourView image;
  FlowView flow, reverse;  // into this frame, and out of it
  FlowView background;     // what `flow` would be if the frame showed only background
  float noise;             // the median distance of the background's `flow` from that
};

// In pixels of the input for each frame, with time running as the pass does.
struct Movement {
  Point shift = Point::Zero();     // in the image
  Point velocity = Point::Zero();  // against the background
};

// A frame between its neighbours, in the order in which objects are being followed.
class Moment {
 public:
  Moment(ColourView image, ColourView lab, std::optional<Neighbour> before,
         std::optional<Neighbour> after);

  // The median for points of the image: out of this frame if possible, or else into it.
  Movement movement(const std::vector<Point>& points) const;
  // How far the background near a point has moved since the frame before.
  Point camera_shift(const Point& point) const;
  // It is made once, by whichever thread asks first.
  const Picture& whole_picture() const;

  const ColourView image;  // RGB, at the input's size
  const ColourView lab;    // at the working size
  const Window working;
  const std::optional<Neighbour> before, after;

 private:
  int working_pixel(const Point& point) const;

  mutable std::once_flag made_whole_;
  mutable std::optional<Picture> whole_;
};

}  // namespace vseg
