// The small patches of a frame that differ from the plate, of which specks are made.
#pragma once

#include "motion/plate.h"

namespace vseg {

struct SpotOptions {
  float deviations = 5;   // standard deviations of the plate by which a spot differs from it
  int largest_area = 60;  // pixels
  int most = 400;         // in a frame; more are noise
  int clearance = 10;     // pixels from the larger parts of the foreground
};

struct Spot {
  Rect box;
  // Where it is clearest: the plate's Lab colour, and its own less that.
  std::array<float, 3> background, contrast;
};

std::vector<Spot> find_spots(const Plate& plate, ColourView lab, ByteView foreground,
                             ByteView ignored, const SpotOptions& options);

}  // namespace vseg
