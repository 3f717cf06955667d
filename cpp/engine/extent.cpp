#include "engine/extent.h"

#include "image/simd.h"

namespace vseg {
namespace {

// Shares of the way to the mask's own figure that are gone in one frame.
struct Rate {
  double half_hidden, whole;

  double at(double visible) const { return mix(half_hidden, whole, ramp(visible, 0.5f, 0.95f)); }
};
constexpr double kGrowing = 0.3, kTurning = 0.25;
constexpr Rate kShrinking = {0.06, 0.2}, kRetracting = {0.02, 0.12}, kCentring = {0.05, 0.5};

}  // namespace

Field Extent::deviations(const Rect& box) const {
  auto result = Field::unset(box.height, box.width);
  const double determinant = spread(0, 0) * spread(1, 1) - spread(0, 1) * spread(0, 1);
  const Eigen::Matrix2f scaled = (spread / determinant).cast<float>();
  const Eigen::Array2f first = (Window::of(box).sample_at(0, 0) - centre).cast<float>();
  vectorised([out = result.view(), xx = scaled(0, 0), xy = scaled(0, 1), yy = scaled(1, 1),
              left = first.x(), top = first.y()] {
    for (int row = 0; row < out.height; ++row) {
      VSEG_INDEPENDENT
      for (int column = 0; column < out.width; ++column) {
        const float x = left + column, y = top + row;
        out(row, column) = std::sqrt(std::abs(yy * x * x + xx * y * y - 2 * xy * x * y));
      }
    }
  });
  return result;
}

void Extent::predict(const Moment& moment) {
  shift = mix<Point>(velocity + moment.camera_shift(centre), shift, flow_trust_);
  move(shift);
}

void Extent::observe(const Sighting* seen, bool placed) {
  visible = seen ? std::min(seen->area / area, 1.) : 0;
  frames_lost = visible < kLostShare ? frames_lost + 1 : 0;
  flow_trust_ = placed ? 0 : std::min(4 * visible * visible, 1.);
  if (!lost()) last_seen = centre;
  if (!seen) return;
  shift = seen->shift;
  velocity = mix(velocity, seen->velocity, kTurning * visible * visible);
  low = seen->low.min(mix(low, seen->low, kRetracting.at(visible)));
  high = seen->high.max(mix(high, seen->high, kRetracting.at(visible)));
  if (placed) return;
  const double rate = seen->area > area ? kGrowing : kShrinking.at(visible);
  area = mix(area, seen->area, rate), spread = mix(spread, seen->spread, rate);
  centre = mix(centre, seen->centre, kCentring.at(visible));
}

}  // namespace vseg
