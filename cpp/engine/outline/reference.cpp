#include "engine/outline/reference.h"

#include "flow/inverse_search.h"
#include "image/filters.h"
#include "image/per_pixel.h"
#include "labelling/carry.h"

namespace vseg {
namespace {

constexpr double kMargin = 0.2;   // radii
constexpr int kCheckedReach = 3;  // samples around a match

}  // namespace

Reference::Reference(const Moment& moment, const Picture& picture, FloatView mask,
                     const Extent& extent, const ReferenceOptions& options)
    : options_(options),
      window_(Window::spanning(extent.low - kMargin * extent.radius(),
                               extent.high + kMargin * extent.radius(), moment.working.size,
                               mask.size() / 2.)),
      centre_(extent.centre),
      radius_(extent.radius()),
      lab_(window_.take(picture.lab, picture.window)),
      mask_(window_.take(mask, picture.window)) {}

Field Reference::log_odds(const Picture& picture, const Extent& extent) const {
  const double zoom = extent.radius() / radius_;
  const Window aligned{extent.centre + zoom * (window_.corner - centre_), zoom * window_.size,
                       window_.rows, window_.columns};
  const Colours lab = aligned.take(picture.lab, picture.window);
  const Flow flow = dense_flow(channel_of<std::uint8_t>(lab, 0), channel_of<std::uint8_t>(lab_, 0));
  const Field votes = per_pixel(
      [o = options_](float inside, float error) {
        return mix(-o.background_weight, o.object_weight, inside) /
               (1 + square(error / o.half_error));
      },
      carry(FloatView(mask_), flow),
      box_mean(mismatches(lab, lab_, {0, 0}, {flow})[0], kCheckedReach));
  return picture.window.take_within(votes, aligned);
}

}  // namespace vseg
