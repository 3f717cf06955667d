// Which connected parts of a mask belong together.
#pragma once

#include "engine/extent.h"
#include "engine/outline/options.h"

namespace vseg {

// The separate things in a mask that a user has given one id, numbered from 1.
LabelImage label_bodies(ByteView mask, const PartOptions& options);

// The parts to which the last mask leads, or which clearly look like the object.
Mask own_parts(ByteView mask, FloatView carried, FloatView familiarity, const Window& window,
               const Extent& extent, const PartOptions& options);

// The body that is most like the key frame's, for an object of `radius` samples. A look-alike that
// has touched the object joins its mask; this lets it go as they part.
Mask one_body(ByteView mask, FloatView key_log_odds, double radius, const PartOptions& options);

}  // namespace vseg
