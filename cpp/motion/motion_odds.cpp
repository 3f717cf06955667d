#include "motion/motion_odds.h"

#include "image/filters.h"
#include "image/per_pixel.h"
#include "motion/restless.h"
#include "motion/saliency.h"

namespace vseg {
namespace {

constexpr float kMostGain = 0.7f;  // more only shows more texture

Field cue_mean(CueView sums, Cue cue) {
  auto mean = Field::unset(sums.height, sums.width);
  for (int i = 0; i < sums.size(); ++i) {
    mean[i] = sums.pixel(i)[cue] / (sums.pixel(i)[kWeight] + 0.05f);
  }
  return mean;
}

// Whether the rim flows about as consistently as any mover, so that colour must tell them apart.
float dynamism(FloatView consistency, FloatView rim, float best, const OddsOptions& options) {
  return ramp(rim_quantile(consistency, rim, 0.5f) / options.dynamic_consistency, 0.7f, 1.5f) *
         (1 - ramp(best - rim_quantile(consistency, rim, 0.75f), 1, 2));
}

}  // namespace

MotionOdds motion_odds(CueView sums, ColourView lab, float dynamic, const OddsOptions& options) {
  const OddsOptions o = options;
  const Field moving = cue_mean(sums, kMoving), stirring = cue_mean(sums, kStirring);
  const Field gain = cue_mean(sums, kGain), consistency = cue_mean(sums, kConsistency);
  auto travel = Field::unset(sums.height, sums.width);
  for (int i = 0; i < sums.size(); ++i) {
    travel[i] = std::sqrt(square(sums.pixel(i)[kTravelX]) + square(sums.pixel(i)[kTravelY]));
  }
  const float usual_travel = quantile(travel, 0.5f);

  // Water, smoke and leaves move too, but less consistently than a solid does.
  const auto of_movers = [](float value, float moves) { return value * ramp(moves, 0, 0.5f); };
  const float best =
      std::max(highest_patch(per_pixel(of_movers, consistency, moving)), o.least_best_consistency);
  const Field shortfall =
      per_pixel([=](float own) { return std::max(best - own, 0.f); }, consistency);

  // The background is what runs on from the frame's edge, where no solid mover crosses that.
  const Mask seeds = edge_seeds(
      per_pixel([=](float own, float moves) -> bool { return (own > best - 1) & (moves > 0.5f); },
                box_max(consistency, 2), box_max(moving, 2)));
  const Colours colours = halve(lab);
  const auto solidity = [](float stirs, float doubt, float gains) {
    return square(stirs * fast_exp(-doubt) * clamp(gains, 0, kMostGain));
  };
  const Field distinct =
      distinctness(colours, seeds, per_pixel(solidity, stirring, shortfall, gain));
  const Field enclosed = enclosure(cue_mean(sums, kTravelX), cue_mean(sums, kTravelY), seeds);

  const Field restless = restless_background(
      per_pixel([](float stirs) { return ramp(stirs, 0, 0.67f); }, stirring),
      per_pixel([](float doubt) { return 1 - ramp(doubt, 0, 1.5f); }, shortfall));

  const auto weigh = [=](float stirs, float gains, float way, float doubt, float unrest,
                         float in_flow, float in_colour) {
    return o.bias + o.stirring_weight * fast_log(stirs + 0.03f) +
           o.gain_weight * std::min(gains, kMostGain) +
           o.travel_weight * fast_log((way + 0.5f) / (usual_travel + 0.5f)) +
           o.barrier_weight * (1 + dynamic) * fast_log(in_colour) -
           o.consistency_weight * std::min(doubt, 1.5f) -
           (1 - o.enclosure_waiver * in_flow) *
               (o.shortfall_weight * doubt + o.restless_weight * unrest);
  };
  Field odds = per_pixel(weigh, stirring, gain, travel, shortfall, restless, enclosed, distinct);
  const Field rim = rim_band(sums.height, sums.width);
  if (dynamic > 0) {
    const auto with_rarity = [=](float so_far, float rarity, float gains) {
      return so_far + dynamic * o.rarity_weight * rarity * ramp(gains, 0, kMostGain / 2);
    };
    odds = per_pixel(with_rarity, odds, colour_rarity(colours, rim), gain);
    const float excess = dynamic * std::max(quantile(odds, 0.8f) - o.background_odds, 0.f);
    odds = per_pixel([=](float own) { return own - excess; }, odds);
  }
  return {enlarge(odds, 2, lab.height, lab.width), moving, travel,
          dynamism(consistency, rim, best, o)};
}

}  // namespace vseg
