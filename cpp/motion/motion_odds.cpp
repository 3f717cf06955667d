#include "motion/motion_odds.h"

#include "image/filters.h"
#include "image/per_pixel.h"
#include "motion/restless.h"
#include "motion/saliency.h"

namespace vseg {
namespace {

constexpr float kDoubt = 0.02f;    // of any cue kMoving
constexpr float kMostGain = 0.7f;  // more only shows more texture

Image<float> cue_mean(CueView sums, Cue cue) {
  Image<float> mean(sums.height, sums.width);
  for (int i = 0; i < sums.size(); ++i) {
    mean[i] = sums.pixel(i)[cue] / (sums.pixel(i)[kWeight] + 0.05f);
  }
  return mean;
}

// The highest patch of `values`, each counted in full only where `gate` reaches `open`.
float gated_peak(FloatView values, FloatView gate, float open) {
  Image<float> gated(values.height, values.width);
  for (int i = 0; i < values.size(); ++i) gated[i] = values[i] * ramp(gate[i], 0, open);
  return highest_patch(gated);
}

Field restless_area(FloatView stirring, FloatView consistency, float best) {
  return restless_background(
      per_pixel([](float stirs) { return ramp(stirs, 0, 0.67f); }, stirring),
      per_pixel([=](float own) { return ramp(own, best - 1.5f, best); }, consistency));
}

Field enclosed_area(CueView sums, FloatView near_moving, FloatView consistency, float best) {
  const auto is_solid = [=](float own, float moves) -> bool {
    return (own > best - 1) & (moves > 0.5f);
  };
  const Mask solid = per_pixel(is_solid, box_max(consistency, 2), near_moving);
  return enclosure(cue_mean(sums, kTravelX), cue_mean(sums, kTravelY), solid);
}

// From near 0 to 1: each barrier as a share of the movers' own, which is low in dull footage.
// Nothing clearly moves against a dynamic background, so there the highest barrier stands in.
Image<float> distinctness(Image<float> barrier, FloatView moving, FloatView gain, float dynamic,
                          float most) {
  float total = most / 10, movers = 1;
  for (int i = 0; i < moving.size(); ++i) {
    if (moving[i] > 0.6f) total += barrier[i], ++movers;
  }
  const float highest = dynamic > 0 ? gated_peak(barrier, gain, kMostGain / 2) : 0;
  const float of_movers = std::max(1.2f * total / movers, 0.7f * dynamic * highest);
  const float floor = most / 10 + dynamic * (std::min(of_movers / 8, most / 10) - most / 10);
  const float full = std::min(of_movers + floor, most);
  for (float& value : barrier.view()) value = std::min((value + floor) / full, 1.f);
  return barrier;
}

}  // namespace

MotionOdds motion_odds(CueView sums, ColourView lab, float dynamic, const OddsOptions& options) {
  return vectorised([&, o = options] {
    const Image<float> moving = cue_mean(sums, kMoving), gain = cue_mean(sums, kGain);
    const Image<float> consistency = cue_mean(sums, kConsistency);
    const float best = std::max(gated_peak(consistency, moving, 0.5f), o.least_best_consistency);

    // Where the rim flows about as consistently as any mover, colour must tell the two apart.
    const Image<float> rim = rim_band(sums.height, sums.width);
    const float seen =
        ramp(rim_quantile(consistency, rim, 0.5f) / o.dynamic_consistency, 0.7f, 1.5f) *
        (1 - ramp(best - rim_quantile(consistency, rim, 0.75f), 1, 2));

    const Image<std::uint8_t, 3> colours = halve(lab);
    const Field near_moving = box_max(moving, 2);
    const Image<float> distinct = distinctness(edge_barrier(colours, near_moving, dynamic), moving,
                                               gain, dynamic, o.full_barrier);
    // What a jump in the flow encloses is no part of the water or the crowd around it.
    const Field stirring = cue_mean(sums, kStirring);
    const Field enclosed = enclosed_area(sums, near_moving, consistency, best);
    const Field restless = per_pixel(
        [=](float unrest, float apart) { return unrest * (1 - o.enclosure_waiver * apart); },
        restless_area(stirring, consistency, best), enclosed);
    Image<float> odds(sums.height, sums.width), travel(sums.height, sums.width);
    VSEG_INDEPENDENT
    for (int i = 0; i < sums.size(); ++i) {
      odds[i] = o.bias +
                o.moving_weight * fast_log((moving[i] + kDoubt) / (1 - moving[i] + kDoubt)) +
                o.gain_weight * std::min(gain[i], kMostGain) +
                (o.consistency_weight - o.enclosure_weight * enclosed[i]) *
                    std::min(consistency[i] - std::min(best, o.full_consistency), 0.f) +
                o.barrier_weight * (1 + dynamic) * fast_log(distinct[i]) -
                o.restless_weight * restless[i];
      travel[i] = std::sqrt(square(sums.pixel(i)[kTravelX]) + square(sums.pixel(i)[kTravelY]));
    }
    if (dynamic > 0) {
      const Image<float> rarity = colour_rarity(colours, rim);
      for (int i = 0; i < sums.size(); ++i) {
        odds[i] += dynamic * o.rarity_weight * rarity[i] * ramp(gain[i], 0, kMostGain / 2);
      }
      const float excess = std::max(quantile(odds, 0.8f) - o.background_odds, 0.f);
      for (float& value : odds.view()) value -= dynamic * excess;
    }
    return MotionOdds{enlarge(odds, 2, lab.height, lab.width), stirring, travel, seen};
  });
}

}  // namespace vseg
