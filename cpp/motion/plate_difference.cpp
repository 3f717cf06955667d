#include "motion/plate_difference.h"

#include <cmath>

#include "image/filters.h"
#include "image/packed_colour.h"
#include "image/simd.h"

namespace vseg {
namespace {

constexpr int kOutlineSpan = 4;  // pixels across an outline, and the side of a voting block

// The steepest rise of `distance` on the straight way to each pixel from the last one that is
// below the odds `background`, for the gentlest of four directions.
Image<float> gentlest_approach(FloatView distance, FloatView odds, float background) {
  constexpr float kUnreached = 255;
  const int height = odds.height, width = odds.width;
  Image<float> gentlest(height, width, kUnreached);
  const auto approach = [=, least = &gentlest[0]](float rise, int i, int from) {
    const float steepest = std::max(rise, distance[i] - distance[from]);
    rise = odds[i] < background ? 0 : steepest;
    least[i] = std::min(least[i], rise);
    return rise;
  };
  for (const int step : {1, -1}) {
    std::vector<float> rises(width, kUnreached);
    for (int k = 2; k < height; ++k) {
      const int row = (step > 0 ? k : height - 1 - k) * width;
      VSEG_INDEPENDENT
      for (int x = 0; x < width; ++x) {
        rises[x] = approach(rises[x], row + x, row + x - 2 * step * width);
      }
    }
  }
  // Along rows, only the runs that differ from the background have anything left to lower.
  for (int y = 0; y < height; ++y) {
    const float *row = odds.row(y), *end = row + width;
    const auto differs = [=](float value) { return value >= background; };
    for (const float *first = row, *last; (first = std::find_if(first, end, differs)) != end;
         first = last) {
      last = std::find_if_not(first, end, differs);
      const int from = int(first - row), to = int(last - row), start = y * width;
      float rise = from > 2 ? 0 : kUnreached;
      for (int x = std::max(from, 2); x < to; ++x) rise = approach(rise, start + x, start + x - 2);
      rise = to < width - 2 ? 0 : kUnreached;
      for (int x = std::min(to, width - 2); x-- > from;)
        rise = approach(rise, start + x, start + x + 2);
    }
  }
  return gentlest;
}

}  // namespace

PlateOptions scaled_to_contrast(PlateOptions options, ColourView lab) {
  constexpr int kStep = 29, kSpan = 3;
  std::vector<float> edges, chromas;
  for (int i = 0; i + kSpan < lab.size(); i += kStep) {
    if (i % lab.width + kSpan >= lab.width) continue;
    const std::uint8_t *p = lab.pixel(i), *q = lab.pixel(i + kSpan);
    edges.push_back(squared_distance(p[0] - q[0], p[1] - q[1], p[2] - q[2]));
    chromas.push_back(std::abs(p[1] - 128) + std::abs(p[2] - 128));
  }
  const float contrast = std::sqrt(quantile(edges, 0.995f)) / options.full_contrast;
  const float scale = clamp(square(contrast), 0.25f, 1);
  options.least_distance *= scale, options.haze_edge *= scale;
  options.least_variance *= scale;
  // Without colour, keeping its hue does not mark a shadow.
  if (quantile(chromas, 0.95f) < 4) options.shadow_share *= 3, options.shadow_depth *= scale;
  return options;
}

Image<float> difference_odds(const PlateColours& plate, ColourView lab,
                             const PlateOptions& options) {
  Image<float> odds(lab.height, lab.width), distance(lab.height, lab.width);
  vectorised([&, lab, o = options] {
    const float *lightness = &plate.mean[0][0], *a = &plate.mean[1][0], *b = &plate.mean[2][0];
    const float* variance = &plate.variance[0];
    const Image<Packed> frame = pack(lab);
    VSEG_INDEPENDENT
    for (int i = 0; i < lab.size(); ++i) {
      const float dl = channel(frame[i], 0) - lightness[i];
      const float da = channel(frame[i], 1) - a[i], db = channel(frame[i], 2) - b[i];
      // In noise or ripples, keeping its hue says little.
      const float steady = 1 - ramp(variance[i] / o.least_variance, 1, o.unsure_ratio / 2);
      const float darker = ((dl < 0) & (dl > -o.shadow_depth * lightness[i])) ? steady : 0.f;
      const float whole = squared_distance(dl, da, db);
      const float unshaded = squared_distance(dl * (1 + darker * (o.shadow_share - 1)), da, db);
      const float scale = 1 / (variance[i] + o.least_variance);

      const float same = 1 - ramp(whole * scale, 1, o.unsure_ratio);
      const float shadow = darker * (1 - same) * (1 - ramp(unshaded * scale, 1, o.unsure_ratio));
      const float other = ramp(unshaded * scale / o.unsure_ratio, 1, 4) *
                          ramp(std::sqrt(unshaded) / o.least_distance, 1, 2.5f);
      odds[i] = o.other_odds * other - o.same_odds * same - shadow;
      distance[i] = std::sqrt(whole);
    }
    const Image<float> rise = gentlest_approach(distance, odds, -o.same_odds / 2);
    for (int i = 0; i < lab.size(); ++i) {
      odds[i] = std::min(odds[i], o.other_odds * ramp(rise[i] / o.haze_edge, 1, 2.5f));
    }
  });
  return odds;
}

Image<std::uint8_t> find_ghosts(const PlateColours& plate, ColourView lab, FloatView odds,
                                const PlateOptions& options) {
  const auto contrast = [](const auto& colour, int here, int there) {
    const auto step = [&](int c) { return float(colour(here, c) - colour(there, c)); };
    return std::sqrt(squared_distance(step(0), step(1), step(2)));
  };
  const auto in_plate = [&](int i, int c) { return plate.mean[c][i]; };
  const auto in_frame = [&](int i, int c) { return lab.pixel(i)[c]; };
  Image<float> votes(lab.height / kOutlineSpan + 1, lab.width / kOutlineSpan + 1);
  for (int y = 0; y + kOutlineSpan < lab.height; y += 2) {
    for (int x = 0; x + kOutlineSpan < lab.width; x += 2) {
      const int here = y * lab.width + x;
      for (const int there : {here + kOutlineSpan, here + kOutlineSpan * lab.width}) {
        if ((odds[here] > 0) == (odds[there] > 0)) continue;
        votes(y / kOutlineSpan, x / kOutlineSpan) +=
            contrast(in_plate, here, there) -
            options.ghost_contrast * contrast(in_frame, here, there);
      }
    }
  }
  const Image<float> verdicts = enlarge(box_mean(votes, 2), kOutlineSpan, lab.height, lab.width);
  Image<std::uint8_t> ghosts(lab.height, lab.width);
  std::transform(odds.begin(), odds.end(), &verdicts[0], &ghosts[0],
                 [least = options.least_distance](float differs, float verdict) {
                   return (differs > 0) & (verdict > least);
                 });
  return ghosts;
}

}  // namespace vseg
