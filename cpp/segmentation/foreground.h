// Cutting out all that moves or has moved in one shot, without telling objects apart.
#pragma once

#include "features/histogram.h"
#include "motion/plate.h"

namespace vseg {

// Weights and bounds are log-odds.
struct ForegroundOptions {
  float motion_weight = 0.8f;
  // Of each term: a part that is still for now can be won back by its colour.
  float least_odds = -3, most_colour = 4;
  float local_weight = 1, global_weight = 1.4f;
  float local_bin = 40;                          // pixels
  float local_keep = 0.5f, global_keep = 0.95f;  // of the colour counts, for each frame
  float rarity_weight = 0.5f;  // where objects fill little of the frame, fewer vouch for a colour
  // In grey footage, colour gives what plainly moves this much on average, whatever its shade.
  float camouflage_odds = 4;
  float smoothness = 22;
};

// For each frame: follow(), unless it is the first, then cut(), then the plate's learn().
class Foreground {
 public:
  Foreground(int height, int width, const ForegroundOptions& options, const PlateOptions& plate);

  void follow(const BackgroundMotion& background, ColourView lab);

  struct Cut {
    Mask mask;
    Field probability;
    Field motion;  // the log-odds by flow and the plate, without colour
  };
  // From the log-odds of motion, and how surely the background is `dynamic`, as water is.
  Cut cut(ColourView lab, FloatView motion, float dynamic, ByteView excluded);

  Plate& plate() { return plate_; }

 private:
  Field colour_odds(ColourView lab, FloatView motion);

  ForegroundOptions options_;
  JointHistogram local_, global_;
  Plate plate_;
  float camera_speed_ = 1;
};

}  // namespace vseg
