// A moment as seen through one object's window.
#pragma once

#include "engine/moment.h"

namespace vseg {

// A neighbouring frame. Flows lie on the view's window and count its samples.
struct Side {
  // The neighbour is cut where `offset` takes the window.
  Side(const Moment& moment, const Neighbour& neighbour, const Window& window, const Point& offset);

  Colours lab;
  std::array<float, 2> shift;  // from a sample of the view to the same place in `lab`
  Flow flow, background;
  float noise;
};

struct View : Picture {
  // The moment has a neighbour at least. The object moves by `shift` from frame to frame.
  View(const Moment& moment, const Window& window, const Point& shift);

  std::vector<Side> sides;  // the frame before comes first, if there is one
};

}  // namespace vseg
