// Fills a hole in a frame from a picture of the same ground.
#pragma once

#include <Eigen/Core>

#include "rendering/painting.h"

namespace vseg {

// Where a pixel of the frame lies in the picture: moved by the flow, and then mapped.
struct Alignment {
  FlowView flow;  // Coarse, in pixels of the frame.
  Eigen::Matrix3f to_flow, to_picture;
  Eigen::Array3f light;  // What the frame has more.
};

// Fills those `missing` pixels that are `known` in the picture, and takes them out of `missing`.
// Bicubic, because the picture was resampled once already.
void patch(Canvas frame, ImageView<std::uint8_t> missing, ColourView picture, ByteView known,
           const Alignment& alignment);

}  // namespace vseg
