#include "engine/outline/parts.h"

#include "image/filters.h"
#include "image/per_pixel.h"
#include "labelling/regions.h"

namespace vseg {
namespace {

// The sum of value(x, y) over each component, by its label.
template <class Value>
Eigen::ArrayXf sums(const Components& parts, const Value& value) {
  Eigen::ArrayXf totals = Eigen::ArrayXf::Zero(parts.count + 1);
  for_each_run(parts.labels.view(), [&](std::int32_t label, int y, int first, int end) {
    float total = 0;
    for (int x = first; x < end; ++x) total += value(x, y);
    totals[label] += total;
  });
  return totals;
}

Eigen::ArrayXf areas_of(const Components& parts) {
  return sums(parts, [](int, int) { return 1; });
}

Components bodies_of(ByteView mask, double radius, const PartOptions& options) {
  Components bodies =
      connected_components(dilate(mask, int(std::ceil(options.widest_gap * radius / 2))));
  bodies.labels =
      per_pixel([](std::int32_t label, std::uint8_t inside) { return inside ? label : 0; },
                bodies.labels, mask);
  return bodies;
}

}  // namespace

LabelImage label_bodies(ByteView mask, const PartOptions& options) {
  return bodies_of(mask, std::sqrt(areas_of(connected_components(mask)).maxCoeff()), options)
      .labels;
}

Mask own_parts(ByteView mask, FloatView carried, FloatView familiarity, const Window& window,
               const Extent& extent, const PartOptions& options) {
  const Components parts = connected_components(mask);
  const Rect expected = window.between(extent.low, extent.high);
  const Mask led_to = per_pixel([](float share) { return share > 0.5f; }, carried);
  const Eigen::ArrayXf areas = areas_of(parts);
  const Eigen::ArrayXf looks = sums(parts, [&](int x, int y) { return familiarity(y, x); });
  const Eigen::ArrayXf in_place =
      extent.lost() ? areas : sums(parts, [&](int x, int y) { return expected.contains(x, y); });
  const Eigen::ArrayXf continued = sums(parts, [&](int x, int y) { return led_to(y, x); });
  const float least =
      options.remnant_familiarity - 10 * std::max<float>(extent.visible - options.least_share, 0);
  const Eigen::ArrayX<bool> kept = (looks > options.familiar * areas && in_place > areas / 3) ||
                                   (continued > 0 && looks > least * areas);

  Mask own(mask.height, mask.width);
  const double area = kept.select(areas, 0).sum() * window.step().prod();
  if (area < options.least_share * extent.area && area_of(led_to) == 0) return own;
  for_each_run(parts.labels.view(), [&](std::int32_t label, int y, int first, int end) {
    std::fill_n(&own(y, first), end - first, kept[label]);
  });
  return own;
}

Mask one_body(ByteView mask, FloatView key_log_odds, double radius, const PartOptions& options) {
  const Components bodies = bodies_of(mask, radius, options);
  if (bodies.count < 2) return Mask(mask);
  const Eigen::ArrayXf areas = areas_of(bodies);
  const Eigen::ArrayXf support = sums(bodies, [&](int x, int y) { return key_log_odds(y, x); });
  std::int32_t best;
  (areas > options.least_share * areas.maxCoeff())
      .select(support / areas, -INFINITY)
      .maxCoeff(&best);
  return pixels_of(bodies.labels.view(), best);
}

}  // namespace vseg
