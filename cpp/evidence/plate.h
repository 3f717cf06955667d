#pragma once

#include <array>

#include "common/image.h"
#include "evidence/background_motion.h"

namespace vseg {

// What the background looks like where nothing covers it: a mean colour and a variance for each
// pixel. It follows a shaking camera, and fades while the camera travels.
// For each frame: follow(), unless it is the first, then weigh(), then learn().
class Plate {
 public:
  Plate(int height, int width);

  int height() const { return frames_.height(); }
  int width() const { return frames_.width(); }

  // Moves the plate into the next frame.
  void follow(const BackgroundMotion& background);

  // Revises the log-odds from motion by how each pixel of `lab` differs from the plate.
  Image<float> weigh(ColourView lab, FloatView log_odds);

  // Takes in the pixels that lie clear of `covered`.
  void learn(ColourView lab, ByteView covered);

  // How far the plate is trusted at each pixel, from 0 to 1.
  Image<float> trust() const;

 private:
  void match_exposure(ColourView lab);
  Image<float> difference_odds(ColourView lab) const;
  void forget_ghosts(ColourView lab, FloatView differs);

  std::array<Image<float>, 3> mean_;
  Image<float> variance_;  // of the colour's distance from the mean
  Image<float> frames_;    // that have shown the pixel
  std::array<float, 2> drift_{};  // the camera's recent velocity; shake cancels in it
  bool blank_ = true, travelling_ = false;
};

}  // namespace vseg
