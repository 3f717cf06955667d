// Sharing out the pixels that several objects claim.
#pragma once

#include "engine/track.h"

namespace vseg {

struct ContestOptions {
  float stray_chance = 0.15f;  // of a pixel to which the flow carries nothing of the object
  float colour_weight = 1;
  float rare_colour = 0.002f;  // the share of any colour that a palette lacks
  float velocity_weight = 0.8f;
  float edge_slope = 2.5f;  // log-odds lost for each deviation beyond the object's ellipse...
  float farthest = 8;       // ...up to about this, so that a long limb can be won
  float growth_weight = 2;  // against an object that takes more pixels than its area
  // The share of the way to the size of their blob that a group's members go in one frame.
  float rescaling = 0.05f;
};

// Gives each of the `pixels`, which fill `box`, to a track, and places the `residents` among them.
// `carried` holds the last labels, moved along the flow. The moment's image has the working size.
//
// This is EM on a mixture of ellipses. The part of an ellipse that a rival wins counts as hidden,
// not as missing, so an object that passes behind another keeps its course.
LabelImage share_out(const Moment& moment, const Rect& box, ByteView pixels,
                     const Tracks& residents, const Tracks& others, LabelView carried,
                     const ContestOptions& options);

// Where the tracks' outlines overlap, leaves each sample to the one with the best claim.
void settle(const Tracks& outlined);

}  // namespace vseg
