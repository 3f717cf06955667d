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
  // The share of colour's odds against a pixel that is waived where the plate is known: all of it
  // in grey footage, and half otherwise.
  float plate_discount = 0.7f;
  float smoothness = 22;
  // In grey footage the mask misses much, so what may be moving enters the plate only once in this
  // many frames.
  int learning_period = 20;
};

// For each frame: follow(), unless it is the first, then cut(), then learn().
class Foreground {
 public:
  Foreground(int height, int width, const ForegroundOptions& options, const PlateOptions& plate);

  void follow(const BackgroundMotion& background, ColourView lab);

  struct Cut {
    Mask mask;
    Field probability;
  };
  // From the log-odds of motion, and how surely the background is `dynamic`, as water is.
  Cut cut(ColourView lab, FloatView motion, float dynamic, ByteView excluded);

  // Takes in the background that shows around `covered`.
  void learn(ColourView lab, FloatView motion, ByteView covered);

  const Plate& plate() const { return plate_; }

 private:
  Field colour_odds(ColourView lab, FloatView motion);
  // Returns the share of the smoothness that is still needed.
  float defer_to_plate(Field& colour, ColourView lab, FloatView motion, float calm) const;

  ForegroundOptions options_;
  JointHistogram local_, global_;
  Plate plate_;
  int frames_ = 0;
  float camera_speed_ = 1;
};

}  // namespace vseg
