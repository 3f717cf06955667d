// A part of a reduced copy of an image, without the work for the rest.
#pragma once

#include <cmath>

#include "image/image.h"
#include "image/simd.h"

namespace vseg {

// `part` of the image reduced to `height` by `width`. A pixel is the mean of the area it covers.
template <int Channels>
Image<float, Channels> area_means(ImageView<const std::uint8_t, Channels> image, int height,
                                  int width, const Rect& part) {
  const double tall = double(image.height) / height, wide = double(image.width) / width;
  // Calls add(index, share) for each of `count` source pixels that lies under pixel `at`.
  const auto for_each_under = [](int at, double side, int count, const auto& add) {
    const double start = at * side, stop = start + side;
    for (int index = int(start); index < stop && index < count; ++index) {
      add(index, float((std::min(index + 1., stop) - std::max(double(index), start)) / side));
    }
  };
  const int left = int(part.left * wide);
  const int length = Channels * (std::min(int(part.right() * wide) + 2, image.width) - left);
  Image<float, Channels> means(part.height, part.width);
  std::vector<float> buffer(length);
  vectorised([=, sums = buffer.data(), out = means.view()] {
    for (int y = 0; y < part.height; ++y) {
      std::fill_n(sums, length, 0.f);
      for_each_under(part.top + y, tall, image.height, [=](int row, float share) {
        const std::uint8_t* pixels = image.pixel(row, left);
        VSEG_INDEPENDENT
        for (int i = 0; i < length; ++i) sums[i] += share * pixels[i];
      });
      for (int x = 0; x < part.width; ++x) {
        float mean[Channels] = {};
        for_each_under(part.left + x, wide, image.width, [&](int column, float share) {
          for (int c = 0; c < Channels; ++c)
            mean[c] += share * sums[Channels * (column - left) + c];
        });
        std::copy_n(mean, Channels, out.pixel(y, x));
      }
    }
  });
  return means;
}

}  // namespace vseg
