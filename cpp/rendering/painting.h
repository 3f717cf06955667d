// What an effect does to each pixel of an object's surroundings.
#pragma once

#include "image/image.h"

namespace vseg {

using Canvas = ImageView<std::uint8_t, 3>;

// 1 within `margin` pixels of the mask, falling to 0 over `feather` more. Distances are those of
// Borgefors's 5 x 5 chamfer, within 2% of the true ones.
Field grown(ByteView mask, float margin, float feather);

// Lays `over` on the canvas with its corner at (left, top). It must fit.
void blend(Canvas canvas, int left, int top, ColourView over, FloatView opacity);

// The mean colours of `cells`, of a grid of squares that starts at the image's corner. A square
// that would reach outside is moved in, so that none is the mean of fewer pixels.
Colours cell_means(ColourView image, const Rect& cells, int side);

// `part` of the cells, enlarged bicubically to `side` pixels each.
Colours enlarged(ColourView cells, int side, const Rect& part);

}  // namespace vseg
