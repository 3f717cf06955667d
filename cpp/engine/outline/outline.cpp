#include "engine/outline/outline.h"

#include <utility>

#include "engine/outline/parts.h"
#include "image/per_pixel.h"
#include "image/runs.h"
#include "labelling/carry.h"
#include "labelling/graph_cut.h"

namespace vseg {
namespace {

// A mask that fills `box`, at a window's samples. It stays non-empty however thin it is.
Mask sampled(ByteView mask, const Rect& box, const Window& window) {
  const Rect pixels = window.pixels();
  Mask padded(pixels.height, pixels.width);
  for_each_run(mask, [&](std::uint8_t, int row, int first, int end) {
    for (int x = box.left + first, y = box.top + row; x < box.left + end; ++x) {
      if (pixels.contains(x, y)) padded(y - pixels.top, x - pixels.left) = 1;
    }
  });
  const Field shares = window.take(std::as_const(padded), Window::of(pixels));
  const float half = *std::max_element(shares.view().begin(), shares.view().end()) / 2;
  return per_pixel([=](float share) { return share > half; }, shares);
}

Placement place_in(const Window& window, const Extent& extent) {
  return window.coordinates(extent.centre, Point::Constant(extent.radius()));
}

// From 0 to 1, by how well the flow into the frame before leads back.
Field reliability(const Moment& moment, const View& view, float half_error) {
  return per_pixel([=](float error) { return 1 / (1 + square(error / half_error)); },
                   round_trip_error(view.sides.front().flow, moment.before->reverse,
                                    view.window.placement(moment.working)));
}

// How firmly a mask holds one of its samples.
float hold(float log_odds) { return std::max(log_odds, 0.f) + 1; }

// Moves each sample's log-odds toward the vote of those of like colour nearby.
Field with_consensus(FloatView log_odds, const Bins& bins, float share) {
  const Field belief = per_pixel([](float odds) { return sigmoid(odds); }, log_odds);
  return per_pixel([=](float own, float agreed) { return mix(own, agreed, share); }, log_odds,
                   consensus(bins, belief, complement(belief), kLooksPrior, kStrongestLooks));
}

}  // namespace

Outline::Outline(const Moment& moment, const Rect& box, ByteView mask, const Extent& extent,
                 int samples, bool is_key, const OutlineOptions& options)
    : options_(options),
      samples_(samples),
      picture_(moment.image, window_for(moment, extent)),
      mask_(sampled(mask, box, window())),
      shed_(mask_.height(), mask_.width()),
      log_odds_(mask_.height(), mask_.width()),
      usual_(to_field(mask_)),
      gain_(log_odds_),
      appearance_(picture_, place_in(window(), extent), usual_, moment.whole_picture(), samples,
                  options.appearance),
      motion_(options.motion) {
  if (!is_key) return;
  reference_.emplace(moment, picture_, usual_, extent, options.reference);
  search_.emplace(samples, options).learn(moment.whole_picture(), usual_, window(), extent);
}

std::optional<Point> Outline::search(const Moment& moment, const Extent& extent,
                                     const std::vector<const Extent*>& others) const {
  if (!search_ || age_ % 2 == 0) return {};
  return search_->find(moment.whole_picture(), extent, others);
}

void Outline::cut(const Moment& moment, const Extent& extent, FloatView prior, FloatView strategy) {
  const OutlineOptions o = options_;
  View view(moment, window_for(moment, extent), extent.shift);
  const Window& here = view.window;
  const Side& back = view.sides.front();

  // What the last frames lead it to expect.
  const Field last_mask = to_field(mask_);
  auto past = pull({last_mask, usual_, gain_}, here.placement(window()), back.flow);
  const Field &carried = past[0], &past_gain = past[2];
  usual_ = std::move(past[1]);
  Field covered = std::move(pull({last_mask}, here.placement(window()), back.background)[0]);

  // What it looks like.
  const Bins colours = colour_bins(view.lab);
  const Placement place = place_in(here, extent);
  learns_looks_ = strategy.size() == 0;
  const Looks looks = learns_looks_
                          ? appearance_.judge(view, colours, place)
                          : appearance_.judge_with(view, here.take(strategy, moment.working));
  Field given = reference_ ? reference_->log_odds(view, extent) : Field(here.rows, here.columns);
  if (prior.size()) given = per_pixel(std::plus<float>(), given, here.take(prior, moment.working));

  // How it moves.
  const auto believed = [=](float share, float familiarity) {
    return share * sigmoid(2 * (familiarity + o.doubt));
  };
  const Expectation expected{per_pixel(believed, carried, looks.familiarity), complement(usual_),
                             reliability(moment, view, o.half_round_trip), std::move(covered)};
  const MotionCues motion = motion_.cues(view, expected);
  gain_ = per_pixel(
      [=](float now, float before, float reliable) { return mix(now, before, o.keep * reliable); },
      motion.gain, past_gain, expected.reliable);

  // All of that, and the cut.
  const auto total = [=](float by_looks, float by_key, float by_motion, float gain, float usual) {
    return o.bias + by_looks + by_key + by_motion + o.motion.gain_weight * gain +
           o.usual_weight * (2 * usual - 1);
  };
  log_odds_ =
      with_consensus(per_pixel(total, looks.log_odds, given, motion.log_odds, gain_, usual_),
                     colours.with_place(place, o.appearance.place_bin / 2), o.consensus);

  const Mask parts = own_parts(graph_cut(log_odds_, view.lab, o.smoothness), carried,
                               looks.familiarity, here, extent, o.parts);
  mask_ = one_body(parts, per_pixel(std::plus<float>(), looks.by_key, given),
                   extent.radius() / here.step().mean(), o.parts);
  shed_ = per_pixel(std::greater<std::uint8_t>(), parts, mask_);
  picture_ = std::move(view);
}

Outline::Claim Outline::claim() const {
  const auto strength = [](std::uint8_t inside, float odds) { return inside * hold(odds); };
  return {window(), per_pixel(strength, mask_, log_odds_)};
}

void Outline::yield_to(const Claim& rival) {
  const Rect shared =
      window().between(rival.window.corner, rival.window.corner + rival.window.size);
  if (shared.area() == 0 || area_of(crop(std::as_const(mask_).view(), shared)) == 0) return;
  const auto stays = [](std::uint8_t inside, float odds, float other) -> bool {
    return inside & (hold(odds) >= other);
  };
  mask_ = per_pixel(stays, mask_, log_odds_, window().take_within(rival.strength, rival.window));
}

void Outline::take_shed(Outline& other) {
  picture_ = other.picture_, log_odds_ = other.log_odds_, gain_ = other.gain_;
  shed_ = Mask(other.shed_.height(), other.shed_.width());
  mask_ = std::exchange(other.shed_, shed_);
  usual_ = to_field(mask_), learns_looks_ = false;
}

std::shared_ptr<Sighting> Outline::sighting(const Moment& moment) const {
  return area_of(mask_) ? std::make_shared<Sighting>(moment, window(), mask_, picture_.lab)
                        : nullptr;
}

void Outline::learn(const Moment& moment, const Extent& extent) {
  const Field inside = to_field(mask_);
  usual_ =
      per_pixel([keep = options_.keep](float now, float usual) { return mix(now, usual, keep); },
                inside, usual_);
  if (learns_looks_) appearance_.learn(inside, square(extent.visible));
  if (++age_ % options_.search.interval == 0 && search_ &&
      extent.visible > options_.search.well_seen) {
    search_->learn(moment.whole_picture(), inside, window(), extent);
  }
  confidence_ = expected_overlap(log_odds_, mask_);
  full_mask_ = picture_.enlarge(mask_, moment.image);
}

void Outline::paint(ImageView<std::int32_t> labels, std::int32_t label) const {
  const Rect pixels = window().pixels();
  for_each_run(full_mask_.view(), [=](std::uint8_t, int y, int first, int end) {
    std::int32_t* row = labels.pixel(pixels.top + y, pixels.left);
    for (int x = first; x < end; ++x) row[x] = row[x] ? row[x] : label;
  });
}

Window Outline::window_for(const Moment& moment, const Extent& extent) const {
  const Point& size = moment.working.size;
  const double margin =
      options_.margin * extent.radius() + options_.least_margin * size.matrix().norm();
  return Window::spanning(extent.low - margin, extent.high + margin, size, samples_);
}

float expected_overlap(FloatView log_odds, ByteView mask) {
  const Field belief = per_pixel([](float odds) { return sigmoid(odds); }, log_odds);
  const float shared = sum_of(per_pixel(std::multiplies<float>(), belief, mask));
  return std::min(shared / std::max(area_of(mask) + sum_of(belief) - shared, 1.f), 1.f);
}

}  // namespace vseg
