#include "motion/saliency.h"

#include "image/fast_math.h"
#include "image/filters.h"
#include "labelling/barrier.h"
#include "labelling/colour_grid.h"

namespace vseg {
namespace {

Image<float> negated(Image<float> image) {
  for (float& value : image.view()) value = -value;
  return image;
}

}  // namespace

Image<float> rim_band(int height, int width) {
  Image<float> rim(height, width, 1);
  const int depth = std::min(height, width) / 5;
  for (int y = depth; y < height - depth; ++y) std::fill_n(&rim(y, depth), width - 2 * depth, 0.f);
  return rim;
}

float rim_quantile(FloatView image, FloatView rim, float share) {
  std::vector<float> values;
  for (int i = 0; i < image.size(); i += 7) {
    if (rim[i] > 0) values.push_back(image[i]);
  }
  return quantile(std::move(values), share);
}

Image<float> edge_barrier(ColourView lab, FloatView moving, float dynamic) {
  const Image<float> near_mover = box_max(moving, 2);
  Image<std::uint8_t> seeds(moving.height, moving.width);
  const auto seed = [&](int y, int x) { seeds(y, x) = near_mover(y, x) < 0.5f + dynamic; };
  for (int y = 0; y < moving.height; ++y) seed(y, 0), seed(y, moving.width - 1);
  for (int x = 0; x < moving.width; ++x) seed(0, x), seed(moving.height - 1, x);
  Image<float> barrier = barrier_distance(lab, seeds);
  if (dynamic > 0) {
    const Image<float> opened = box_max(negated(box_max(negated(barrier), 1)), 1);
    for (int i = 0; i < barrier.size(); ++i) barrier[i] += dynamic * (opened[i] - barrier[i]);
  }
  return barrier;
}

Image<float> colour_rarity(ColourView lab, FloatView rim) {
  ColourGrid counts(lab.height, lab.width, 100 * std::max(lab.height, lab.width));
  counts.learn(lab, Image<float>(lab.height, lab.width, 1), rim);
  Image<float> rarity = counts.log_odds(lab, 1, 1);
  // A colour that is spread evenly has log-odds of a little under 1.
  for (float& value : rarity.view()) value = clamp(value - 1, 0, 2);
  return box_mean(rarity, 2);
}

}  // namespace vseg
