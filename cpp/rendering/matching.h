// How well a weighted template fits at each place in a region.
#pragma once

#include "image/image.h"

namespace vseg {

struct Mismatch {
  Field error;  // The weighted sum of squared differences, over the pixels in view.
  Field share;  // The sum of their weights.
};

// With the template's corner at each of `places`, in the pixels of `region`. Those outside the
// region are out of view.
Mismatch mismatch(ImageView<const float, 3> region, ImageView<const float, 3> colours,
                  FloatView weights, const Rect& places);

}  // namespace vseg
