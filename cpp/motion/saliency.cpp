#include "motion/saliency.h"

#include "features/histogram.h"
#include "image/filters.h"
#include "image/per_pixel.h"
#include "labelling/barrier.h"

namespace vseg {
namespace {

Image<float> negated(Image<float> image) {
  for (float& value : image.view()) value = -value;
  return image;
}

// The pixels of the frame's edge that are not `excluded`.
Mask edge_seeds(ByteView excluded) {
  Mask seeds(excluded.height, excluded.width);
  const auto seed = [&](int y, int x) { seeds(y, x) = !excluded(y, x); };
  for (int y = 0; y < excluded.height; ++y) seed(y, 0), seed(y, excluded.width - 1);
  for (int x = 0; x < excluded.width; ++x) seed(0, x), seed(excluded.height - 1, x);
  return seeds;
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
  const auto is_mover = [=](float moves) { return moves >= 0.5f + dynamic; };
  Field barrier = barrier_distance(lab, edge_seeds(per_pixel(is_mover, moving)));
  if (dynamic > 0) {
    const Image<float> opened = box_max(negated(box_max(negated(barrier), 1)), 1);
    for (int i = 0; i < barrier.size(); ++i) barrier[i] += dynamic * (opened[i] - barrier[i]);
  }
  return barrier;
}

Field enclosure(FloatView dx, FloatView dy, ByteView movers) {
  constexpr float kLevels = 10, kFlowNoise = 0.2f;  // to a pixel a frame; pixels a frame
  Colours velocity(dx.height, dx.width);
  for (int i = 0; i < dx.size(); ++i) {
    velocity[3 * i] = std::uint8_t(clamp(128 + kLevels * dx[i], 0, 255));
    velocity[3 * i + 1] = std::uint8_t(clamp(128 + kLevels * dy[i], 0, 255));
  }
  const auto share = [](float jump, float x, float y) {
    const float speed = std::abs(x) + std::abs(y);
    return ramp(fast_log((jump / kLevels + kFlowNoise) / (speed + kFlowNoise)), -0.7f, 0.3f);
  };
  return per_pixel(share, barrier_distance(velocity, edge_seeds(movers)), dx, dy);
}

Image<float> colour_rarity(ColourView lab, FloatView rim) {
  Field rarity = consensus(colour_bins(lab), Field(lab.height, lab.width, 1), rim, 1, INFINITY);
  // A colour that is spread evenly has log-odds of a little under 1.
  for (float& value : rarity.view()) value = clamp(value - 1, 0, 2);
  return box_mean(rarity, 2);
}

}  // namespace vseg
