#pragma once

#include "motion/background_motion.h"
#include "motion/plate_difference.h"

namespace vseg {

// What the background looks like where nothing covers it. The plate follows a camera that shakes,
// and is given up while the camera travels.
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

  // The mean colours, and dropping those on `mask` as untrue.
  Image<std::uint8_t, 3> picture() const;
  void forget(ByteView mask);
  bool blank() const { return blank_; }

 private:
  void match_exposure(ColourView lab);

  PlateColours colours_;
  Image<float> frames_;           // that have shown each pixel
  std::array<float, 2> drift_{};  // the camera's recent velocity; shake cancels in it
  bool blank_ = true, travelling_ = false;
};

}  // namespace vseg
