// Small image filters. All repeat the border.
#pragma once

#include "image/image.h"
#include "image/quantile.h"

namespace vseg {

// The mean of each 2 x 2 block, times `scale`. An odd last row or column is left out.
template <class T, int Channels>
Image<T, Channels> halve(ImageView<const T, Channels> image, float scale = 1) {
  auto half = Image<T, Channels>::unset(image.height / 2, image.width / 2);
  // Blocks at every column vectorise well, whatever the channels. Half of them are then kept.
  const int count = (2 * half.width() - 1) * Channels;
  std::vector<T> blocks(2 * half.width() * Channels);
  for (int y = 0; y < half.height(); ++y) {
    const T *upper = image.row(2 * y), *lower = image.row(2 * y + 1);
    T *means = blocks.data(), *row = half.view().row(y);
#pragma omp simd
    for (int i = 0; i < count; ++i) {
      means[i] = T((upper[i] + upper[i + Channels] + lower[i] + lower[i + Channels]) * (scale / 4));
    }
    for (int x = 0, width = half.width(); x < width; ++x) {
      for (int c = 0; c < Channels; ++c) row[x * Channels + c] = means[2 * x * Channels + c];
    }
  }
  return half;
}

// Bilinear enlargement in which each pixel covers `factor` x `factor` pixels of the result.
Image<float> enlarge(FloatView image, int factor, int height, int width);

// The mean, and the largest value, in a square of side 2 * radius + 1.
Image<float> box_mean(FloatView image, int radius);
Image<float> box_max(FloatView image, int radius);

// With the same square.
Mask dilate(ByteView mask, int radius);
Mask erode(ByteView mask, int radius);

// A smooth envelope of the highest values within about `reach` pixels, blind to specks.
Image<float> nearby_peak(FloatView image, int reach);

// The highest mean of any 4 x 4 block.
float highest_patch(FloatView image);

// From a subsample.
float quantile(FloatView image, float share);

}  // namespace vseg
