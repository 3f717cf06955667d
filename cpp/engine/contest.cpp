#include "engine/contest.h"

#include <Eigen/LU>

#include "image/filters.h"
#include "image/per_pixel.h"
#include "image/runs.h"

namespace vseg {
namespace {

constexpr int kRounds = 2;  // of placing the rivals, which hardly move after these

// The log-likelihood that each pixel of the box is the track's, by its past, colour and motion.
Field affinity(const Moment& moment, const Rect& box, const Track& track, LabelView carried,
               const ContestOptions& options) {
  // Colours stray between bands as limbs move.
  const Palette shares = (0.7f * kPaletteBands * track.palette).rowwise() +
                         (0.3f * track.palette.colwise().sum() + options.rare_colour);
  const std::optional<Neighbour>& nearest = moment.before ? moment.before : moment.after;
  const Eigen::Array2f expected = (moment.before ? -1 : 1) * track.extent.velocity.cast<float>();
  Field colour(box.height, box.width), slip(box.height, box.width);
  for (int y = 0; y < box.height; ++y) {
    const int band = palette_band(track.extent, box.top + y + 0.5);
    for (int x = 0; x < box.width; ++x) {
      const int i = (box.top + y) * moment.lab.width + box.left + x;
      colour(y, x) = shares(band, palette_bin(moment.lab.pixel(i)));
      if (!nearest) continue;
      const float *flow = nearest->flow.pixel(i), *background = nearest->background.pixel(i);
      slip(y, x) = square(flow[0] - background[0] - expected.x()) +
                   square(flow[1] - background[1] - expected.y());
    }
  }
  const auto score = [=](float near, float share, float squared_slip) {
    return fast_log(near + options.stray_chance) + options.colour_weight * fast_log(share) -
           options.velocity_weight * fast_log(1 + squared_slip);
  };
  const Field near = box_mean(to_field(pixels_of(carried, track.label)), 3);
  return box_mean(per_pixel(score, near, colour, slip), 1);
}

struct Rival {
  Track* track;
  Field affinity, deviations = {};
  float penalty = 0;
};

// The number of the rival that has the best claim to each pixel.
LabelImage winners_among(std::vector<Rival>& rivals, const Rect& box,
                         const ContestOptions& options) {
  LabelImage winners(box.height, box.width);
  Field best(box.height, box.width, -INFINITY);
  for (int number = 0; number < int(rivals.size()); ++number) {
    Rival& rival = rivals[number];
    rival.deviations = rival.track->extent.deviations(box);
    const Field claim = per_pixel(
        [options, penalty = rival.penalty](float affinity, float deviations) {
          const float beyond =
              std::min(options.edge_slope * (deviations - 2), options.farthest + deviations);
          return affinity - penalty - fast_log(1 + fast_exp(beyond));
        },
        rival.affinity, rival.deviations);
    winners =
        per_pixel([=](int so_far, float own, float top) { return own > top ? number : so_far; },
                  winners, claim, best);
    best = per_pixel([](float own, float top) { return std::max(own, top); }, claim, best);
  }
  return winners;
}

void place(Rival& rival, const Rect& box, ByteView pixels, ByteView best,
           const ContestOptions& options) {
  Extent& extent = rival.track->extent;
  const Mask won =
      per_pixel([](bool pixel, bool wins) -> bool { return pixel & wins; }, pixels, best);
  const auto shown_or_hidden = [](std::uint8_t pixel, std::uint8_t wins, float deviations) -> bool {
    return pixel & (wins | (deviations < 1.8f));
  };
  const Shape body(per_pixel(shown_or_hidden, pixels, best, rival.deviations), Window::of(box));
  if (const double share = body.area / extent.area; share > kLostShare) {
    extent.move(std::min(share, 1.) * (body.centre - extent.centre));
  }
  rival.penalty +=
      options.growth_weight * std::log(std::max(area_of(won) / (1.2 * extent.area), 1.));
}

// Members of a group cannot be measured, but they near or leave the camera together.
void rescale(const Tracks& group, int area, const std::vector<Rival>& rivals, float rate) {
  int in_ellipses = 0;
  for (int i = 0; i < rivals.front().deviations.size(); ++i) {
    in_ellipses += std::any_of(rivals.begin(), rivals.end(),
                               [i](const Rival& rival) { return rival.deviations[i] < 2; });
  }
  if (group.empty() || in_ellipses == 0) return;
  double fill = 0;
  for (const Track* track : group) {
    const double ellipse = 4 * EIGEN_PI * std::sqrt(track->extent.spread.determinant());
    fill += track->extent.area / ellipse / group.size();
  }
  const double ratio = std::clamp(area / (fill * in_ellipses), 0.7, 1.4);
  for (Track* track : group) track->extent.scale(std::pow(ratio, rate));
}

// A look-alike that has swallowed an object lets go of it as they part.
void take_back(Track& lost, const Tracks& others) {
  for (const Track* other : others) {
    if (other == &lost || !lost.outline->window().overlaps(other->outline->window())) continue;
    const Shape shed = other->outline->shed();
    if (const double ratio = shed.area / lost.extent.area;
        ratio > kLostShare && ratio < 1 / kLostShare) {
      lost.extent.move(shed.centre - lost.extent.centre);
      return lost.outline->take_shed(*other->outline);
    }
  }
}

}  // namespace

LabelImage share_out(const Moment& moment, const Rect& box, ByteView pixels,
                     const Tracks& residents, const Tracks& others, LabelView carried,
                     const ContestOptions& options) {
  const LabelImage carried_here = crop(carried, box);
  std::vector<Rival> rivals;
  for (const Tracks& tracks : {residents, others}) {
    for (Track* track : tracks) {
      rivals.push_back({track, affinity(moment, box, *track, carried_here, options)});
    }
  }
  for (int round = 0; round < kRounds && !residents.empty(); ++round) {
    const LabelImage winners = winners_among(rivals, box, options);
    for (int number = 0; number < int(residents.size()); ++number) {
      place(rivals[number], box, pixels, pixels_of(winners.view(), number), options);
    }
  }
  const LabelImage winners = winners_among(rivals, box, options);
  rescale(residents, area_of(pixels), rivals, options.rescaling);
  return per_pixel([&](int number, bool pixel) { return pixel * rivals[number].track->label; },
                   winners, pixels);
}

void settle(const Tracks& outlined) {
  for (Track* track : outlined) {
    if (track->extent.lost()) take_back(*track, outlined);
  }
  std::vector<Outline::Claim> claims;
  for (const Track* track : outlined) claims.push_back(track->outline->claim());
  for (std::size_t own = 0; own < claims.size(); ++own) {
    for (std::size_t rival = 0; rival < claims.size(); ++rival) {
      if (rival != own && claims[own].window.overlaps(claims[rival].window)) {
        outlined[own]->outline->yield_to(claims[rival]);
      }
    }
  }
}

}  // namespace vseg
