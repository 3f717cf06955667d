// The tuned numbers of the method `rigid`, stage by stage. Lengths are in scene radii (views.h).
#pragma once

#include <array>

namespace vseg {

struct PieceOptions {
  int frame_pairs = 12;       // in which motions are proposed, along a typical track
  int preferred = 8;          // of a pair's 128 motions; more would reach beyond a small body
  int neighbour_rank = 6;     // a proposal's tracks are about the nth nearest to its first
  float motion_share = 0.5f;  // of displacement in that nearness, so that they keep to a body
  int edges = 14;             // that a track keeps when the graph is split
  // Logs of squared lengths. What is so much worse than the scene's usual value is set aside, and
  // may still join a body later. A misfit must also pass the bar.
  float outlier_margin = 4.3f;
  float misfit_bar = -7.5f;
};

struct BodyOptions {
  float fading = 0.75f;       // of a track's summed error in each step; the sum shows a slow drift
  float depth_prior = 0.15f;  // weight of a depth's square against a drift's
  // A member's weight falls with its squared depth, so that an outlier cannot claim the parallax.
  float depth_leverage = 0.5f;
  float approach_ridge = 2e-3f;  // keeps the camera from advancing where nothing shows that it does
  // Fitting in turns creeps along a valley, so each turn overshoots and keeps some of the last.
  float relaxation = 1.7f;
  float momentum = 0.3f;
  float tolerance = 0.04f;  // the fit ends when the drift falls by less than this share
};

// What is measured of two pieces, mostly as logarithms.
enum MergeCue {
  kBias,
  kLink,            // their normalised cut in the preference graph
  kTransfer,        // how much worse one fits the other's motion than its own
  kFlatTransfer,    // the same without depth, if neither shows any: sliding planes pass as rigid
  kNoise,           // the noisier one's drift, which may hide a difference
  kSmallerSize,     // tracks; more make a gap more telling
  kLargerSize,      //
  kNarrowerExtent,  // a mover is compact, whereas near ground is wide
  kWiderExtent,     //
  kEnclosure,       // near ground reaches the scene's edge, and a mover seldom does
  kUnlikeDensity,   // of their tracks
  // These take time to measure, are never negative, and only lower the odds.
  kStrain,         // how much worse both fit one motion than their own, times the transfer
  kTellingStrain,  // the strain where errors do not add up, so that a little proves a second motion
  kFlowJump,       // across their border, against that between neighbours inside them
  kGap,            // across their border, likewise
  kMergeCueCount
};
using MergeCues = std::array<float, kMergeCueCount>;

struct MergeOptions {
  int steps = 6;       // along a track: longer steps are cheaper and less noisy
  int support = 64;    // tracks of a piece that are fitted in a step
  float slack = 1.5f;  // log-odds that the slow cues take off nearly any pair
  // Log-odds that the pieces are one body, for each unit of a cue: `python -m bench.merge_weights`.
  MergeCues weights = {31.63f, 1.01f,   -5.70f, -2.06f, -1.41f, -3.56f, -0.90f, 1.67f,
                       -1.74f, -18.79f, -2.91f, -1.08f, -6.01f, -0.73f, -0.76f};
};

struct AssignmentOptions {
  // Of Student's t for drift and depth. A track's errors are correlated, so it also counts as no
  // more than so many independent steps.
  float degrees = 4;
  float distance_power = 2;  // of the squared distance from a body's nearest member, in the prior
  // A track is unexplained if its squared error is so many times its body's, plus a part that falls
  // with the square of its steps, since a few are rough by chance.
  float error_ratio = 40;
  float short_error_ratio = 1000;
  float outlier_depth = 100;  // a false match may lie on its epipolar line, but at such a depth
  // It is no outlier if its nearest neighbour moves like it, to within this share of that error.
  float coherence = 0.1f;
  float least_deforming = 0.01f;  // share of such tracks that makes them a mover of their own
};

struct RigidOptions {
  int seed = 0;
  int sample_size = 1000;  // tracks that find the bodies; the graph's cost is quadratic
  PieceOptions pieces;
  BodyOptions body;
  MergeOptions merging;
  AssignmentOptions assignment;
};

}  // namespace vseg
