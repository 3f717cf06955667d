#pragma once

#include "image/image.h"

namespace vseg {

// For each pixel, the least range of colour that a path from any seed must cross, summed over the
// channels: the minimum barrier distance, by raster scans (Zhang et al., ICCV 2015). It is small
// on whatever continues the seeds' surfaces, however far. Without seeds it is kNoPath.
Image<float> barrier_distance(ColourView lab, ByteView seeds);

inline constexpr int kNoPath = 3 * 255;

}  // namespace vseg
