#include "engine/outline/appearance.h"

#include "image/filters.h"
#include "image/per_pixel.h"

namespace vseg {

Appearance::Appearance(const Picture& picture, const Placement& place, FloatView mask,
                       const Picture& whole, int samples, const AppearanceOptions& options)
    : options_(options), key_(2 * samples), lasting_(samples), recent_(samples) {
  const Field outside = complement(mask);
  key_.learn(picture.texture, mask, outside);
  lasting_.learn(colour_bins(picture.lab).with_place(place, options.place_bin), mask, outside);
  recent_.learn(picture.texture.with_place(place, options.place_bin), mask, outside);

  const Field seen = whole.window.take_within(Field(mask.height, mask.width, 1), picture.window);
  key_.learn(whole.texture, Field(seen.height(), seen.width()), complement(seen));
}

Looks Appearance::judge(const Picture& picture, const Bins& colours, const Placement& place) {
  lasting_bins_ = colours.with_place(place, options_.place_bin);
  recent_bins_ = picture.texture.with_place(place, options_.place_bin);
  Field key = key_.log_odds(picture.texture, kLooksPrior, kStrongestLooks);
  const Field lasting = lasting_.log_odds(lasting_bins_, kLooksPrior, kStrongestLooks);
  const Field recent = box_mean(recent_.log_odds(recent_bins_, kLooksPrior, kStrongestLooks), 1);
  const auto weighted = [o = options_](float by_key, float over_clip, float lately) {
    return o.key_weight * by_key + o.lasting_weight * over_clip + o.recent_weight * lately;
  };
  return {per_pixel(weighted, key, lasting, recent), per_pixel(std::plus<float>(), key, lasting),
          std::move(key)};
}

Looks Appearance::judge_with(const Picture& picture, FloatView strategy) const {
  Field key = key_.log_odds(picture.texture, kLooksPrior, kStrongestLooks);
  const auto mixed = [&](float weight) {
    return per_pixel(
        [=](float by_key, float given) {
          return weight * (2 * by_key + clamp(given, -kStrongestLooks, kStrongestLooks)) / 3;
        },
        key, strategy);
  };
  return {mixed(options_.strategy_weight), mixed(2), std::move(key)};
}

void Appearance::learn(FloatView mask, float trust) {
  const Field outside = complement(mask);
  recent_.fade(std::pow(options_.recent_keep, trust));
  recent_.learn(recent_bins_, mask, outside, trust);
  lasting_.fade(std::pow(options_.lasting_keep, trust));
  lasting_.learn(lasting_bins_, mask, outside, options_.lasting_rate * trust);
}

}  // namespace vseg
