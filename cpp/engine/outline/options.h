// The tuned numbers of an outline, in one struct for each cue. Weights are log-odds. A radius is
// the side of a square of the object's area, and a sample is a point of its window.
#pragma once

namespace vseg {

// The samples on both sides of each bin of looks, so that an unseen look says nothing, and the
// most log-odds that one model of them may give.
inline constexpr float kLooksPrior = 1, kStrongestLooks = 4;

struct AppearanceOptions {
  float place_bin = 1.1f;  // radii
  // These are under 1 in all, since they overlap.
  float key_weight = 0.22f, lasting_weight = 0.42f, recent_weight = 0.28f;
  float lasting_keep = 0.99f, recent_keep = 0.87f;  // for each frame
  float lasting_rate = 0.3f;  // what a frame's own mask counts for, beside the user's
  // Of the key and a model that takes the place of the other two, mixed two to one.
  float strategy_weight = 0.6f;
};

struct MotionOptions {
  float flow_noise = 0.1f;    // samples a frame, added to what is measured
  float clear_motion = 2.5f;  // times the flow's noise: an object half counts as moving
  float speed_weight = 0.5f;
  // Of the logarithm of the Lab distance that the camera's motion leaves, less a typical one.
  float unexplained_weight = 0.65f, typical_mismatch = 1.7f;
  float uncovered = 20;  // Lab distance, added where the background's source was under the object
  // Of how much better the object's motion explains a sample than the camera's, and than that of
  // its surroundings.
  float gain_weight = 0.9f, layer_weight = 0.6f;
  float sway_tolerance = 4;      // times the spread of the object's flow: how a limb may differ
  float other_mover_weight = 2;  // against a sample that moves, but not as the object could
};

struct ReferenceOptions {
  float half_error = 8;  // the Lab distance at which a match with the key frame has half a vote
  float object_weight = 4.6f, background_weight = 3;  // of a perfect match with each
};

struct PartOptions {
  float widest_gap = 0.3f;  // radii between the parts of one body, as where a pole is before it
  float familiar = 1.2f;    // the mean that a part needs if the last mask did not lead to it
  // Of the object's area, for a body to be taken for it, or for a lost one to be back.
  float least_share = 0.15f;
  // That any part of a nearly hidden object needs: what is left is often on what hides it.
  float remnant_familiarity = 0.3f;
};

struct SearchOptions {
  int interval = 6;        // frames between lessons...
  float well_seen = 0.7f;  // ...if this share of the object is visible
  // The share of the object's usual score that a place needs, and how many times the score of the
  // place where it is expected.
  float convincing = 0.5f, better = 1.5f;
  // Radii from where it was last seen: for each frame, and in all.
  float reach_growth = 0.3f, farthest = 5;
};

struct OutlineOptions {
  // The window's room for limbs and background in radii, and for a small object's change of speed
  // as a share of the frame's diagonal.
  float margin = 0.35f, least_margin = 0.012f;
  float bias = -0.15f;
  float usual_weight = 0.2f;     // of the last masks; more would keep their mistakes
  float keep = 0.8f;             // for each frame, of what is averaged along the flow
  float half_round_trip = 1.5f;  // samples of error at which the flow is half reliable
  // The familiarity below 0 at which a carried sample counts half as an example of motion.
  float doubt = 1.5f;
  float consensus = 0.333f;  // the share of the log-odds that like samples nearby vote on
  float smoothness = 2.5f;   // for each sample of outline

  AppearanceOptions appearance;
  MotionOptions motion;
  ReferenceOptions reference;
  PartOptions parts;
  SearchOptions search;
};

}  // namespace vseg
