// Between RGB and the 8-bit 4:2:0 planes in which nearly all video is stored.
#pragma once

#include "image/image.h"

namespace vseg {

struct YuvCoding {
  double red_share, blue_share;  // Of luma.
  bool full_range;
  bool left_sited;  // Chroma lies on the even columns, and not between two.
};

// The rows of a decoder's planes may be longer than the picture is wide. Both sides are even.
struct YuvPlanes {
  ByteView luma, blue, red;
  int width;
};

// With bilinear chroma, and rounded as FFmpeg's exact scaler rounds.
Colours to_rgb(const YuvPlanes& planes, const YuvCoding& coding);

// The three planes one after the other, in the limited range and left-sited, as `original` is too.
// Where `rgb` still shows what that does, its samples are taken over as they are.
Image<std::uint8_t> to_yuv(ColourView rgb, double red_share, double blue_share,
                           const YuvPlanes* original);

}  // namespace vseg
