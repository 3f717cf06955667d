#pragma once

#include "engine/window.h"

namespace vseg {

// The box and the moments of a mask, in pixels of the input. An empty mask has only an area.
struct Shape {
  Shape(ByteView mask, const Window& window);

  Point low, high;  // the corners of its box
  double area;
  Point centre;
  Eigen::Matrix2d spread;  // the covariance of its pixels
};

}  // namespace vseg
