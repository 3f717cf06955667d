#pragma once

#include <vector>

#include "image/image.h"

namespace vseg {

// Densities of object and background over position and colour: a pair of Lab histograms in each
// cell of a grid. Images are 8-bit Lab, as OpenCV scales it, and of the grid's size.
class ColourGrid {
 public:
  // A cell 100 times the image's size makes the model independent of position.
  ColourGrid(int height, int width, int cell_size);

  int height() const { return height_; }
  int width() const { return width_; }

  // Scales what has been learned by `keep`, in (0, 1].
  void fade(float keep);

  // Counts each pixel with the given weights.
  void learn(ColourView lab, FloatView object, FloatView background);

  // log((object + object_prior) / (background + background_prior)) of the counts near each
  // pixel's colour and position. The priors are positive, in pixels.
  Image<float> log_odds(ColourView lab, float object_prior, float background_prior) const;

 private:
  int height_, width_, cell_size_, rows_, columns_;
  // Fading raises the weight of later frames instead of touching every count.
  float gain_ = 1;
  // Indexed by cell, lightness, a, b, and then object or background.
  std::vector<float> counts_;
};

}  // namespace vseg
