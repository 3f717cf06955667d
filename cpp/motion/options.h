// The tuned numbers of each stage. Lengths are working pixels, and colours are 8-bit Lab units.
// `python -m bench.ablations` measures what each rule is worth.
#pragma once

namespace vseg {

struct CameraOptions {
  float flow_error = 0.15f;    // of good flow at rest...
  float error_growth = 0.03f;  // ...plus this share of the displacement
  // Of flat patches that the last motion fits: enough for a blank wall to outvote one mover, and
  // too little for the sky to outvote the ground.
  float flat_votes = 0.1f;
  // Of a vote for a motion that fits precisely: water and crowds drift as one, but only roughly.
  float precision_weight = 3;
  float parallax_ratio = 5;  // of flow along epipolar lines to flow across them; noise gives 3
  // Something a little nearer than the main surface moves the same way, faster by up to this share.
  float mild_parallax = 0.6f;
  float advance_speed = 0.2f;  // of the scene at the sides, outward, at which parallax is certain
};

struct CueOptions {
  float sensitivity = 1;
  float flow_precision = 0.1f;
  float noise_multiple = 2.5f;  // of the frame's median speed: half way to moving
  // Flow spills over an object's edge, so the bar rises to this share of the speed nearby.
  float nearby_share = 0.3f;
  float plain_speed = 0.7f;        // the frame's fastest movers raise the bar up to this
  float steadiness_weight = 0.5f;  // in the consistency, beside the round trip
  float fade = 0.93f;              // of the sums, a frame
  float half_round_trip = 2;       // at which half of a neighbour's sums pass
};

// Weights are in log-odds.
struct OddsOptions {
  float bias = 1.6f;
  float moving_weight = 0.7f;
  float gain_weight = 2;
  float consistency_weight = 1;
  float least_best_consistency = 1.3f;  // each pixel is held to the frame's best, or to this...
  float full_consistency = 3.8f;        // ...but to no more, or a fast mover would hide a slow one
  float barrier_weight = 1.6f;
  float full_barrier = 100;
  float restless_weight = 7;
  // Where a jump in the flow encloses a pixel, this much of consistency's weight is waived, and
  // this share of its restlessness.
  float enclosure_weight = 0.2f, enclosure_waiver = 1;

  // A dynamic background is one whose rim has this consistency: it flows, but with no one motion.
  float dynamic_consistency = 0.22f;
  float rarity_weight = 4;
  float background_odds = -3.5f;  // the most that is left to four fifths of such a frame
};

struct PlateOptions {
  float travel_speed = 0.6f;  // of the camera, at which the plate is given up
  float memory = 40;          // frames
  float half_trust = 4;       // frames
  float least_variance = 6;   // compression alone gives this much
  float full_contrast = 40;   // of a frame's strongest edges; below it, thresholds shrink in step
  float unsure_ratio = 5;     // of squared distance to variance
  float least_distance = 8;   // that counts as a difference, or as the edge of an object
  float same_odds = 4;        // against an object
  float other_odds = 6;       // for one
  float relit_ratio = 2;      // like unsure_ratio; if most pixels pass it, the plate starts anew
  float ghost_contrast = 3;   // of a ghost's outline in the plate over that in the frame
};

}  // namespace vseg
