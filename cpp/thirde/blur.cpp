#include "thirde/blur.h"

#include <cmath>
#include <numeric>

#include "image/simd.h"

namespace vseg::thirde {
namespace {

void add_scaled(float* sum, const float* values, float scale, int count) {
#pragma omp simd
  for (int i = 0; i < count; ++i) sum[i] += scale * values[i];
}

}  // namespace

int blur_radius(float sigma) { return int(std::ceil(2.5f * sigma)); }

Image<float> gaussian_blur(FloatView image, float sigma) {
  const int radius = blur_radius(sigma), height = image.height, width = image.width;
  std::vector<float> taps;
  for (int i = -radius; i <= radius; ++i) taps.push_back(std::exp(-0.5f * i * i / (sigma * sigma)));
  const float total = std::accumulate(taps.begin(), taps.end(), 0.f);
  for (float& tap : taps) tap /= total;

  // With zeros between the rows, each tap of each pass is one long run, however narrow the image.
  const int stride = width + radius, length = height * stride, lead = radius * stride + radius;
  std::vector<float> padded(length + 2 * lead), across(padded.size()), down(length);
  for (int y = 0; y < height; ++y) std::copy_n(image.row(y), width, &padded[lead + y * stride]);
  vectorised([&] {
    for (int i = -radius; i <= radius; ++i) {
      add_scaled(&across[lead], &padded[lead + i], taps[i + radius], length);
    }
    for (int i = -radius; i <= radius; ++i) {
      add_scaled(down.data(), &across[lead + i * stride], taps[i + radius], length);
    }
  });
  Image<float> blurred(height, width);
  for (int y = 0; y < height; ++y) std::copy_n(&down[y * stride], width, &blurred(y, 0));
  return blurred;
}

}  // namespace vseg::thirde
