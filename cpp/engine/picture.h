#pragma once

#include "engine/window.h"
#include "features/bins.h"

namespace vseg {

// The features of a window of one frame.
struct Picture {
  Picture(ColourView image, const Window& window);

  // A mask of the samples at the window's pixels, along the edges of the frame `image`.
  Mask enlarge(ByteView mask, ColourView image) const;

  Window window;
  Colours rgb, lab;
  // Of each sample's colour, that of its surroundings, and its fine contrast.
  Bins texture;
};

}  // namespace vseg
