#include "motion/comparison.h"

#include "image/filters.h"
#include "image/packed_colour.h"
#include "image/per_pixel.h"
#include "labelling/carry.h"

namespace vseg {
namespace {

enum class Neighbour { kPrevious, kNext };

// Flow across the epipolar lines is all that gives away a mover amid parallax.
constexpr float kAcrossWeight = 1.2f;
constexpr float kPlainChange = 20;  // Lab units

// The smoothed distance of each pixel from `other` at its place plus displacement(x, y).
template <class Displacement>
Image<float> warp_error(ImageView<const Packed> image, ImageView<const Packed> other,
                        const Displacement displacement) {
  Image<float> error(image.height / 2, image.width / 2);
  ColourSampler sampler(other, error.width());
  for (int row = 0; row < error.height(); ++row) {
    float* errors = &error(row, 0);
    // Two pixels of each 2 x 2 block measure it about as well as four.
    for (int corner = 0; corner < 2; ++corner) {
      const int y = 2 * row + corner;
      const Packed* colours = image.row(y);
      sampler.sample(
          [=](int column) {
            const int x = 2 * column + corner;
            const auto [dx, dy] = displacement(x, y);
            return std::pair{x + dx, y + dy};
          },
          [=](int column, Packed seen) {
            errors[column] += colour_distance(colours[2 * column + corner], seen) / 2;
          });
    }
  }
  return box_mean(error, 1);
}

float largest_change(ImageView<const Packed> image, ImageView<const Packed> other) {
  return highest_patch(
      per_pixel([](Packed a, Packed b) { return colour_distance(a, b); }, image, other));
}

float highest_speed(const Comparison& seen) {
  Image<float> speed = seen.speed;
  for (int i = 0; i < speed.size(); ++i) {
    speed[i] = explained_speed(speed[i], seen.flow_error[i], seen.background_error[i]);
  }
  return highest_patch(speed);
}

// The share of the change that flow leaves, times the share of it from which flow does not return.
std::optional<float> unlinked_share(const Comparison& seen) {
  constexpr float kLostRoundTrip = 3;
  float changed = 0, lost = 0, change = 0, left = 0;
  for (int i = 0; i < seen.speed.size(); ++i) {
    if (!seen.changed[i]) continue;
    changed += 1, lost += seen.round_trip[i] > kLostRoundTrip;
    change += seen.background_error[i], left += seen.flow_error[i];
  }
  if (changed < 0.005f * seen.speed.size()) return std::nullopt;
  return std::min(left / change, 1.f) * lost / changed;
}

void subtract_background(const BackgroundMotion background, Neighbour neighbour,
                         Comparison& result) {
  const int height = result.flow.height(), width = result.flow.width();
  const bool next = neighbour == Neighbour::kNext;
  const SurfaceMotion motion = next ? background.forward : background.backward;
  const float onward = next ? 1 : -1;
  result.relative = {height, width};
  result.speed = result.shared = {height, width};
  for (int row = 0; row < height; ++row) {
    const float* flow = result.flow.view().row(row);
    float* relative = result.relative.view().row(row);
    float *speed = &result.speed(row, 0), *shared = &result.shared(row, 0);
    VSEG_INDEPENDENT
    for (int column = 0; column < width; ++column) {
      const float u = 2 * column + 0.5f, v = 2 * row + 0.5f;
      const float x = background.frame.x(u), y = background.frame.y(v);
      const float dx = motion.dx(x, y), dy = motion.dy(x, y);
      const float rest_x = onward * (2 * flow[2 * column] - dx);
      const float rest_y = onward * (2 * flow[2 * column + 1] - dy);
      relative[2 * column] = rest_x, relative[2 * column + 1] = rest_y;

      const Parallax& parallax = background.parallax;
      const Parallax::Split split = parallax.split(x, y, -rest_x, -rest_y);
      const float beyond = split.along - clamp(split.along, parallax.least, parallax.most);
      const float whole = std::sqrt(square(rest_x) + square(rest_y));
      const float unexplained = std::sqrt(square(beyond) + square(kAcrossWeight * split.across));
      speed[column] = parallax.most > parallax.least ? std::min(whole, unexplained) : whole;
      const bool inside =
          (u + dx > -1) & (u + dx < 2 * width) & (v + dy > -1) & (v + dy < 2 * height);
      shared[column] = inside ? 1.f : 0.f;
    }
  }
}

// One of the two frames, with its flow into the other.
struct Side {
  Image<Packed> colours;
  FlowView flow;
  Image<float, 2> half_flow;

  Side(ColourView lab, FlowView flow)
      : colours(pack(lab)), flow(flow), half_flow(halve(flow, 0.5f)) {}
};

Comparison compare(const Side& here, const Side& there, const BackgroundMotion& background,
                   Neighbour neighbour) {
  Comparison result;
  result.flow = here.half_flow;
  result.round_trip = round_trip_error(here.half_flow, there.half_flow);
  for (float& error : result.round_trip.view()) error *= 2;
  subtract_background(background, neighbour, result);

  result.flow_error = warp_error(here.colours, there.colours, [flow = here.flow](int x, int y) {
    return std::pair{flow.row(y)[2 * x], flow.row(y)[2 * x + 1]};
  });
  const auto& motion = neighbour == Neighbour::kNext ? background.forward : background.backward;
  result.background_error =
      warp_error(here.colours, there.colours, [motion, frame = background.frame](int x, int y) {
        return std::pair{motion.dx(frame.x(x), frame.y(y)), motion.dy(frame.x(x), frame.y(y))};
      });
  return result;
}

}  // namespace

std::pair<Comparison, Comparison> compare(ColourView earlier, ColourView later, FlowView forward,
                                          FlowView backward, const BackgroundMotion& background) {
  return vectorised([&] {
    const Side first(earlier, forward), second(later, backward);
    Comparison onward = compare(first, second, background, Neighbour::kNext);
    Comparison back = compare(second, first, background, Neighbour::kPrevious);
    back.change = onward.change = largest_change(first.colours, second.colours);
    back.fastest = highest_speed(back);
    back.changed =
        per_pixel([](float error) { return error >= kPlainChange; }, back.background_error);
    back.unlinked = unlinked_share(back);
    return std::pair{std::move(onward), std::move(back)};
  });
}

}  // namespace vseg
