#include "segmentation/foreground.h"

#include "image/per_pixel.h"
#include "labelling/graph_cut.h"

namespace vseg {
namespace {

const Prior kUnseenColour = {0.05f, 0.5f};
constexpr float kExcluded = -100;

// From 1 for a frame without colour, as at night or in fog, to 0 for a colourful one.
float greyness(ColourView lab) {
  constexpr int kStep = 8;
  float squares = 0, count = 0;
  for (int y = 0; y < lab.height; y += kStep) {
    for (int x = 0; x < lab.width; x += kStep, ++count) {
      squares += square(lab.pixel(y, x)[1] - 128) + square(lab.pixel(y, x)[2] - 128);
    }
  }
  return 1 - ramp(std::sqrt(squares / count), 4, 8);
}

}  // namespace

Foreground::Foreground(int height, int width, const ForegroundOptions& options,
                       const PlateOptions& plate)
    : options_(options),
      local_(height * width),
      global_(height * width / 16),
      plate_(height, width, plate) {}

void Foreground::follow(const BackgroundMotion& background, ColourView lab) {
  plate_.follow(background, lab);
  camera_speed_ = mix(camera_speed_, background.speed, 1 / 30.f);
}

Foreground::Cut Foreground::cut(ColourView lab, FloatView by_flow, float dynamic,
                                ByteView excluded) {
  // Over water or smoke the plate is in doubt until the camera has long been still.
  const float calm = 1 - dynamic * ramp(camera_speed_, 0.05f, 0.15f);
  const Field motion =
      per_pixel([=](std::uint8_t out, float own,
                    float revised) { return out ? kExcluded : mix(own, revised, calm); },
                excluded, by_flow, plate_.weigh(lab, by_flow));

  Field colour = colour_odds(lab, motion);
  const float roughness = plate_.blank() ? 1 : defer_to_plate(colour, lab, motion, calm);
  const Field odds = per_pixel(
      [o = options_](std::uint8_t out, float by_colour, float by_motion) {
        return out ? kExcluded : by_colour + o.motion_weight * std::max(by_motion, o.least_odds);
      },
      excluded, colour, motion);
  return {quick_graph_cut(odds, lab, roughness * options_.smoothness),
          per_pixel([](float each) { return sigmoid(each); }, odds)};
}

void Foreground::learn(ColourView lab, FloatView motion, ByteView covered) {
  const bool is_cautious = ++frames_ % options_.learning_period && greyness(lab) > 0.5f;
  const auto hidden = [least = is_cautious ? -1 : INFINITY](std::uint8_t known,
                                                            float odds) -> bool {
    return known | (odds > least);
  };
  plate_.learn(lab, per_pixel(hidden, covered, motion));
}

Field Foreground::colour_odds(ColourView lab, FloatView motion) {
  const Field inside = per_pixel([](float odds) { return sigmoid(1.5f * (odds + 1)); }, motion);
  const Field outside = complement(inside);
  const auto likelihood = [&](JointHistogram& counts, const Bins& bins, float keep) {
    counts.fade(keep);
    counts.learn(bins, inside, outside);
    return counts.log_odds(bins, kUnseenColour);
  };
  const Bins colours = colour_bins(lab);
  const float rarity = -options_.rarity_weight * std::log(mean_of(inside) + 1e-6f);
  return per_pixel(
      [o = options_, rarity](float nearby, float anywhere) {
        return o.local_weight * clamp(nearby + 1, o.least_odds, o.most_colour) +
               o.global_weight * clamp(anywhere + 0.15f + rarity, o.least_odds, o.most_colour);
      },
      likelihood(local_, colours.with_place({}, options_.local_bin), options_.local_keep),
      likelihood(global_, colours, options_.global_keep));
}

// The plate tells pixels apart that colour cannot, and needs less smoothing.
float Foreground::defer_to_plate(Field& colour, ColourView lab, FloatView motion,
                                 float calm) const {
  const float grey = greyness(lab), discount = calm * options_.plate_discount * (1 + grey) / 2;
  float camouflage = 0;
  if (grey > 0) {
    const Field plain = per_pixel([](float odds) { return odds > 1 ? 1.f : 0.f; }, motion);
    if (const float area = sum_of(plain); area > 0) {
      const float usual = sum_of(per_pixel(std::multiplies<float>(), colour, plain)) / area;
      camouflage = calm * grey * std::max(options_.camouflage_odds - usual, 0.f);
    }
  }
  const Field trust = plate_.trust();
  colour = per_pixel(
      [=](float by_colour, float by_motion, float trusted) {
        by_colour += by_motion > -1 ? camouflage : 0;
        return by_colour - discount * trusted * std::min(by_colour, 0.f);
      },
      colour, motion, trust);
  return 1 - 0.7f * discount * mean_of(trust);
}

}  // namespace vseg
