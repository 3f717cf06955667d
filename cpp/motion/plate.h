#pragma once

#include "motion/background_motion.h"
#include "motion/plate_difference.h"

namespace vseg {

// What the background looks like where nothing covers it. The plate follows a camera that shakes
// or zooms, and is given up while the camera travels.
// For each frame: follow(), unless it is the first, then weigh(), then learn().
class Plate {
 public:
  Plate(int height, int width, const PlateOptions& options);

  int height() const { return frames_.height(); }
  int width() const { return frames_.width(); }

  // Moves the plate into the next frame, `lab`.
  void follow(const BackgroundMotion& background, ColourView lab);

  // The log-odds that something covers the background in `lab`; 0 where that is not known.
  Field weigh(ColourView lab);

  // Takes in the pixels that lie clear of `covered`.
  void learn(ColourView lab, ByteView covered);

  // 1 on the known pixels that lie more than `deviations` from the plate, however faintly.
  Image<std::uint8_t> outliers(ColourView lab, float deviations) const;

  // From 0 to 1: how well each pixel of the background is known.
  Image<float> trust() const;

  std::array<float, 3> colour(int y, int x) const {
    return {colours_.mean[0](y, x), colours_.mean[1](y, x), colours_.mean[2](y, x)};
  }
  bool blank() const { return blank_; }

 private:
  float mismatch(ColourView lab, const Centred& frame, const SurfaceMotion& motion) const;
  void resample(const SurfaceMotion& motion, float kept);
  void match_lighting(ColourView lab);
  void forget(ByteView mask);

  PlateOptions options_, scaled_;  // as given, and for the last frame's contrast
  PlateColours colours_;
  Image<float> frames_;           // that have shown each pixel
  SurfaceMotion pending_;         // the camera's motion that the plate has not yet followed
  std::array<float, 3> drift_{};  // the camera's recent pan, tilt and advance; shake cancels in it
  bool blank_ = true, travelling_ = false;
};

}  // namespace vseg
