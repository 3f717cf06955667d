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

// What to add to the colour of all that may move, for that of what plainly does to be `wanted`.
float shortfall(FloatView colour, FloatView motion, float wanted) {
  const Field plain = per_pixel([](float odds) { return odds > 1 ? 1.f : 0.f; }, motion);
  const float area = sum_of(plain);
  const float sum = sum_of(per_pixel(std::multiplies<float>(), colour, plain));
  return area > 0 ? std::max(wanted - sum / area, 0.f) : 0;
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
  const auto added = [=](std::uint8_t out, float flow, float plate) {
    return out ? kExcluded : flow + calm * plate;
  };
  Field motion = per_pixel(added, excluded, by_flow, plate_.weigh(lab));

  const Field colour = colour_odds(lab, motion);
  const float grey = plate_.blank() ? 0 : calm * greyness(lab);
  const float camouflage =
      grey > 0 ? grey * shortfall(colour, motion, options_.camouflage_odds) : 0;
  const Field odds = per_pixel(
      [o = options_, camouflage](std::uint8_t out, float by_colour, float by_motion) {
        by_colour += by_motion > -1 ? camouflage : 0;
        return out ? kExcluded : by_colour + o.motion_weight * std::max(by_motion, o.least_odds);
      },
      excluded, colour, motion);
  return {quick_graph_cut(odds, lab, options_.smoothness),
          per_pixel([](float each) { return sigmoid(each); }, odds), std::move(motion)};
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

}  // namespace vseg
