// Cast shadows, told by where they lie and how they look, so that no plate is needed.
#pragma once

#include "image/image.h"

namespace vseg {

// Levels and hues are logarithms, in which a shadow shifts any ground alike.
struct ShadowOptions {
  float least_darkening = 0.2f;
  float most_reddening = 0.12f;  // skylight makes shadows bluer, if anything
  float most_detail = 0.06f;     // the mean slope along the row; a shadow's edges run along it
  float highest = 0.4f;          // share of the object's height
  float least_width = 0.3f;      // share of the side of a square of its area, which no leg has
  float like_body = 0.15f;       // a level that most of the body lies this near is the body's own
};

// Takes off each object the dark, plain, wide band that lies between it and the ground below.
Image<std::int32_t> without_shadows(LabelView labels, ColourView rgb, const ShadowOptions& options);

}  // namespace vseg
