#pragma once

#include "image/image.h"

namespace vseg {

// Enlarges `labels`, which lie on `small`, to the size of `image`. Near an outline each pixel
// takes the label of the nearby small pixels that look most like it, so edges follow `image`.
void upsample_labels(LabelView labels, ColourView small, ColourView image,
                     ImageView<std::int32_t> enlarged);

}  // namespace vseg
