#include "motion/plate_difference.h"

#include <cmath>

#include "image/filters.h"
#include "image/simd.h"

namespace vseg {
namespace {

// Squared distances over the variance: surely the same, undecided, and surely different.
constexpr float kSameRatio = 1;
constexpr float kUnsureRatio = 5;
constexpr float kOtherRatio = 20;
// Lab distances between which a difference starts to count, however steady the pixel is.
constexpr float kLeastDistance = 8;
constexpr float kFullDistance = 20;
constexpr float kPlainlySame = 4;  // log-odds against an object

// A shadow keeps this share of the lightness or more, and about the same hue.
constexpr float kDeepestShadow = 0.5f;
constexpr float kShadowShare = 0.22f;  // of its loss of lightness, that counts as a difference
constexpr float kLikelyShadow = 1;     // log-odds against an object

// Lab distance gained over two pixels: at the edge of smoke, and at that of an object.
constexpr float kSoftRise = 8;
constexpr float kSharpRise = 20;

constexpr int kOutlineSpan = 4;      // pixels across an outline, and the side of a voting block
constexpr float kGhostContrast = 3;  // of its outline in the plate over that in the frame
constexpr float kGhostVotes = 8;     // Lab distance in favour, in the mean block around

// The steepest rise of `distance` on the straight way to each pixel from the last one that is
// plainly background, for the gentlest of four directions.
Image<float> gentlest_approach(FloatView distance, FloatView odds) {
  constexpr float kUnreached = 255;
  const int height = odds.height, width = odds.width;
  const float background = -kPlainlySame / 2;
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
    for (int y = 0; y < height; ++y) {
      float rise = kUnreached;
      for (int k = 2; k < width; ++k) {
        const int i = y * width + (step > 0 ? k : width - 1 - k);
        rise = approach(rise, i, i - 2 * step);
      }
    }
  }
  return gentlest;
}

}  // namespace

Image<float> difference_odds(const PlateColours& plate, ColourView lab) {
  Image<float> odds(lab.height, lab.width), distance(lab.height, lab.width);
  vectorised([&, lab] {
    const float *lightness = &plate.mean[0][0], *a = &plate.mean[1][0], *b = &plate.mean[2][0];
    const float* variance = &plate.variance[0];
    VSEG_INDEPENDENT
    for (int i = 0; i < lab.size(); ++i) {
      const float dl = lab.pixel(i)[0] - lightness[i];
      const float da = lab.pixel(i)[1] - a[i], db = lab.pixel(i)[2] - b[i];
      const float darker = (dl < 0) & (dl > (kDeepestShadow - 1) * lightness[i]) ? 1.f : 0.f;
      const float whole = squared_distance(dl, da, db);
      const float unshaded = squared_distance(dl * (1 + darker * (kShadowShare - 1)), da, db);
      const float scale = 1 / (variance[i] + kLeastVariance);

      const float same = 1 - ramp(whole * scale, kSameRatio, kUnsureRatio);
      const float shadow =
          darker * (1 - same) * (1 - ramp(unshaded * scale, kSameRatio, kUnsureRatio));
      const float other = ramp(unshaded * scale, kUnsureRatio, kOtherRatio) *
                          ramp(std::sqrt(unshaded), kLeastDistance, kFullDistance);
      odds[i] = kPlainlyOther * other - kPlainlySame * same - kLikelyShadow * shadow;
      distance[i] = std::sqrt(whole);
    }
    const Image<float> rise = gentlest_approach(distance, odds);
    for (int i = 0; i < lab.size(); ++i) {
      odds[i] = std::min(odds[i], kPlainlyOther * ramp(rise[i], kSoftRise, kSharpRise));
    }
  });
  return odds;
}

Image<std::uint8_t> find_ghosts(const PlateColours& plate, ColourView lab, FloatView odds) {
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
            contrast(in_plate, here, there) - kGhostContrast * contrast(in_frame, here, there);
      }
    }
  }
  const Image<float> verdicts = enlarge(box_mean(votes, 2), kOutlineSpan, lab.height, lab.width);
  Image<std::uint8_t> ghosts(lab.height, lab.width);
  std::transform(
      odds.begin(), odds.end(), &verdicts[0], &ghosts[0],
      [](float differs, float verdict) { return (differs > 0) & (verdict > kGhostVotes); });
  return ghosts;
}

}  // namespace vseg
