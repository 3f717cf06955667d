#include "motion/restless.h"

#include "image/fast_math.h"
#include "image/filters.h"

namespace vseg {
namespace {

constexpr int kEdgeDepth = 4;         // pixels
constexpr int kStretch = 130;         // pixels along the edge
constexpr float kSolidVeto = 2;       // loose pixels that one solid pixel there outweighs
constexpr float kLeastLoose = 0.55f;  // mean over a stretch, from which it counts
constexpr float kSurelyLoose = 0.8f;
constexpr float kKeptPerPixel = 0.99f;  // of the belief, as it spreads inward

// Seeds one edge. Its pixel `i` at `depth` has the index first + i * along + depth * inward.
void seed_edge(FloatView votes, int length, int first, int along, int inward, Image<float>& seeds) {
  std::vector<float> sums(length + 1);
  for (int i = 0; i < length; ++i) {
    sums[i + 1] = sums[i];
    for (int depth = 0; depth < kEdgeDepth; ++depth) {
      sums[i + 1] += votes[first + i * along + depth * inward] / kEdgeDepth;
    }
  }
  for (int i = 0; i < length; ++i) {
    const int stretch = std::min(kStretch, length);
    const int from = std::clamp(i - stretch / 2, 0, length - stretch), to = from + stretch;
    const float belief = ramp((sums[to] - sums[from]) / (to - from), kLeastLoose, kSurelyLoose);
    for (int depth = 0; depth < kEdgeDepth; ++depth) {
      float& seed = seeds[first + i * along + depth * inward];
      seed = std::max(seed, belief);
    }
  }
}

// Spreads `belief` by raster scans, through no pixel more than `loose` allows.
void spread(FloatView loose, Image<float>& belief) {
  const int height = loose.height, width = loose.width;
  for (int i = 0; i < loose.size(); ++i) belief[i] = std::min(belief[i], loose[i]);
  const auto take = [&](int to, int from) {
    belief[to] = std::max(belief[to], std::min(kKeptPerPixel * belief[from], loose[to]));
  };
  for (const int step : {1, -1, 1}) {
    for (int k = 1; k < height; ++k) {
      const int row = (step > 0 ? k : height - 1 - k) * width;
      for (int x = 0; x < width; ++x) take(row + x, row + x - step * width);
      for (int x = 1; x < width; ++x) take(row + x, row + x - 1);
      for (int x = width - 2; x >= 0; --x) take(row + x, row + x + 1);
    }
  }
}

}  // namespace

Image<float> restless_background(FloatView stirring, FloatView solid) {
  const int height = solid.height, width = solid.width;
  Image<float> loose(height, width), votes(height, width), belief(height, width);
  for (int i = 0; i < solid.size(); ++i) {
    loose[i] = stirring[i] * (1 - solid[i]);
    votes[i] = loose[i] - kSolidVeto * stirring[i] * solid[i];
  }
  seed_edge(votes, width, 0, 1, width, belief);
  seed_edge(votes, width, (height - 1) * width, 1, -width, belief);
  seed_edge(votes, height, 0, width, 1, belief);
  seed_edge(votes, height, width - 1, width, -1, belief);
  const auto is_seed = [](float value) { return value > 0; };
  if (std::any_of(belief.view().begin(), belief.view().end(), is_seed)) {
    spread(box_mean(loose, 1), belief);
  }
  return belief;
}

}  // namespace vseg
