#include "motion/plate_difference.h"

#include <cmath>

#include "image/filters.h"
#include "image/packed_colour.h"
#include "image/simd.h"

namespace vseg {

PlateOptions scaled_to_contrast(PlateOptions options, ColourView lab) {
  constexpr int kStep = 29, kSpan = 3;
  std::vector<float> edges;
  for (int i = 0; i + kSpan < lab.size(); i += kStep) {
    if (i % lab.width + kSpan >= lab.width) continue;
    const std::uint8_t *p = lab.pixel(i), *q = lab.pixel(i + kSpan);
    edges.push_back(squared_distance(p[0] - q[0], p[1] - q[1], p[2] - q[2]));
  }
  const float contrast = std::sqrt(quantile(edges, 0.995f)) / options.full_contrast;
  const float scale = clamp(square(contrast), 0.25f, 1);
  options.least_distance *= scale;
  options.least_variance *= scale;
  return options;
}

Image<float> difference_odds(const PlateColours& plate, ColourView lab,
                             const PlateOptions& options) {
  Image<float> odds(lab.height, lab.width);
  vectorised([&, lab, o = options] {
    const float *lightness = &plate.mean[0][0], *a = &plate.mean[1][0], *b = &plate.mean[2][0];
    const float* variance = &plate.variance[0];
    const Image<Packed> frame = pack(lab);
    VSEG_INDEPENDENT
    for (int i = 0; i < lab.size(); ++i) {
      const float dl = channel(frame[i], 0) - lightness[i];
      const float da = channel(frame[i], 1) - a[i], db = channel(frame[i], 2) - b[i];
      const float distance = squared_distance(dl, da, db);
      const float ratio = distance / (variance[i] + o.least_variance);
      const float same = 1 - ramp(ratio, 1, o.unsure_ratio);
      const float other = ramp(ratio / o.unsure_ratio, 1, 4) *
                          ramp(std::sqrt(distance) / o.least_distance, 1, 2.5f);
      odds[i] = o.other_odds * other - o.same_odds * same;
    }
  });
  return odds;
}

Image<std::uint8_t> find_ghosts(const PlateColours& plate, ColourView lab, FloatView odds,
                                const PlateOptions& options) {
  constexpr int kOutlineSpan = 4;  // pixels across an outline, and the side of a voting block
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
