#pragma once

#include "engine/moment.h"
#include "engine/palette.h"

namespace vseg {

// What shows of one object in one frame.
struct Sighting : Shape, Movement {
  // `mask` is not empty. It and `lab` lie on `window`.
  Sighting(const Moment& moment, const Window& window, ByteView mask, ColourView lab);
  // Of a mask that fills `box` in the moment's image.
  static Sighting in_box(const Moment& moment, const Rect& box, ByteView mask);

  Palette palette;
  bool cropped;  // it touches the frame's edge
};

}  // namespace vseg
