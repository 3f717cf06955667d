#include "engine/outline/motion.h"

#include "features/histogram.h"
#include "image/filters.h"
#include "image/per_pixel.h"
#include "image/runs.h"

namespace vseg {
namespace {

constexpr int kFlowCell = 6;   // samples: the scale at which the two layers' flows are smoothed
constexpr int kFlowBleed = 4;  // samples by which an object's flow spills over its outline
constexpr int kMedianPoints = 400;
constexpr float kColourNoise = 1.5f;  // Lab distance

// Of value(x, y) within the mask; 0 if that is empty.
template <class Value>
float median(ByteView mask, const Value& value) {
  std::vector<float> values;
  for_some_pixels(mask, kMedianPoints, [&](int x, int y) { values.push_back(value(x, y)); });
  return values.empty() ? 0 : quantile(std::move(values), 0.5);
}

// How far the flow within an object typically lies from its median; near 0 if it is rigid.
float sway_of(FlowView flow, ByteView inside) {
  const float dx = median(inside, [&](int x, int y) { return flow.pixel(y, x)[0]; });
  const float dy = median(inside, [&](int x, int y) { return flow.pixel(y, x)[1]; });
  return std::sqrt(median(inside, [&](int x, int y) {
    return square(flow.pixel(y, x)[0] - dx) + square(flow.pixel(y, x)[1] - dy);
  }));
}

// How much likelier a sample's speed is on the object than off it, whatever their areas.
Field odds_by_speed(FloatView speed, FloatView belief, float flow_noise) {
  const float share = mean_of(belief);
  if (!(share > 0 && share < 1)) return {speed.height, speed.width};
  Bins bins(speed.height, speed.width);
  bins.add(per_pixel([=](float each) { return fast_log(each + flow_noise); }, speed), 0.5f);
  JointHistogram speeds(0);  // They fill few bins.
  speeds.learn(bins, belief, complement(belief));
  return per_pixel(
      [by_area = std::log(share / (1 - share) + 1e-3f)](float odds) {
        return clamp(odds - by_area, -kStrongestLooks, kStrongestLooks);
      },
      speeds.log_odds(bins, 20));
}

// How one side agrees with the motions of the object, of its surroundings and of the camera.
struct Fit {
  enum Layer { kObject, kAround, kCamera };

  Fit(const View& view, const Side& side, FloatView core, FloatView around) {
    const Flow own = spread_flow(side.flow, core, kFlowCell);
    const Flow near = spread_flow(side.flow, around, kFlowCell);
    mismatch = mismatches(view.lab, side.lab, side.shift, {own, near, side.background});
    apart = flow_distance(side.flow, own);
  }

  std::vector<Field> mismatch;  // for each layer
  Field apart;                  // the flow's distance from the object's
};

// By the better side, since a point that is hidden in one is seen in the other.
Field error_of(const std::vector<Fit>& fits, Fit::Layer layer) {
  const Field least = per_pixel([](float a, float b) { return std::min(a, b); },
                                fits.front().mismatch[layer], fits.back().mismatch[layer]);
  return per_pixel([](float error) { return fast_log(error + kColourNoise); }, box_mean(least, 1));
}

}  // namespace

MotionCues Motion::cues(const View& view, const Expectation& expected) {
  const MotionOptions o = options_;
  const Side &first = view.sides.front(), &last = view.sides.back();
  const Mask inside = per_pixel([](float belief) { return belief > 0.5f; }, expected.object);
  // Next to an outline, one of the two flows is wrong; the geometric mean heeds the smaller.
  const Field speed = per_pixel([](float a, float b) { return std::sqrt(a * b); },
                                flow_distance(first.flow, first.background),
                                flow_distance(last.flow, last.background));
  const float noise = o.clear_motion * ((first.noise + last.noise) / 2 + o.flow_noise);
  const float own_speed = median(inside, [&](int x, int y) { return speed(y, x); });
  const float moving = 1 - 1 / (1 + square(own_speed / noise));

  // The flow at the outline is mixed, and serves only where an object has no interior.
  const Field core = per_pixel([](std::uint8_t deep, float belief,
                                  float reliable) { return deep ? reliable : belief / 1000; },
                               erode(inside, 1), expected.object, expected.reliable);
  const Field around =
      per_pixel([](std::uint8_t near, float background,
                   float reliable) { return near ? 0 : reliable * background; },
                dilate(inside, kFlowBleed), expected.background, expected.reliable);
  std::vector<Fit> fits;
  for (const Side& side : view.sides) fits.emplace_back(view, side, core, around);
  Field& from_before = fits.front().mismatch[Fit::kCamera];
  from_before =
      per_pixel([=](float error, float covered) { return error + o.uncovered * moving * covered; },
                from_before, expected.covered);
  const Field by_object = error_of(fits, Fit::kObject), by_camera = error_of(fits, Fit::kCamera);

  sway_ = std::max(sway_of(first.flow, inside), 0.9f * sway_);
  const auto log_odds = [=, tolerance = o.sway_tolerance * sway_ + noise](
                            float by_speed, float object, float surroundings, float camera,
                            float apart_before, float apart_after) {
    const float movement =
        o.speed_weight * by_speed + o.unexplained_weight * moving * (camera - o.typical_mismatch);
    // That a sample moves speaks for the object only if the object could move that way.
    const float coherence = 1 / (1 + square(std::min(apart_before, apart_after) / tolerance));
    const float weighed = coherence * movement - o.other_mover_weight * square(1 - coherence);
    return (movement > 0 ? weighed : movement) + o.layer_weight * (surroundings - object);
  };
  return {per_pixel(log_odds, odds_by_speed(speed, expected.object, o.flow_noise), by_object,
                    error_of(fits, Fit::kAround), by_camera, fits.front().apart, fits.back().apart),
          per_pixel(std::minus<float>(), by_camera, by_object)};
}

}  // namespace vseg
