// Feature images held one plane per feature, so that loops over pixels vectorise.
#pragma once

#include <Eigen/Core>
#include <map>
#include <vector>

#include "image/image.h"

namespace vseg::thirde {

// One row for each point and one contiguous column for each feature.
using Points = Eigen::MatrixXf;

// Pixels by their row-major index.
using PixelList = std::vector<int>;

// For each object id, the log-odds that a pixel shows it rather than the background.
using Evidence = std::map<int, Image<float>>;

// Log-odds beyond this say no more; it is also the value where an object cannot be.
constexpr float kCertain = 20.f;

// Features that someone else owns, laid out as a (count, height, width) array.
struct Planes {
  const float* data = nullptr;
  int count = 0;
  int height = 0;
  int width = 0;

  int size() const { return height * width; }
  const float* plane(int index) const { return data + std::ptrdiff_t{index} * size(); }

  Points gather(const PixelList& pixels) const {
    Points points(pixels.size(), count);
    for (int feature = 0; feature < count; ++feature) {
      const float* values = plane(feature);
      for (std::size_t i = 0; i < pixels.size(); ++i) points(i, feature) = values[pixels[i]];
    }
    return points;
  }
};

// The pixels of each label, the background's included.
inline std::map<int, PixelList> pixels_by_label(LabelView labels) {
  std::map<int, PixelList> pixels;
  for (int start = 0, end = 0; start < labels.size(); start = end) {
    PixelList& own = pixels[labels[start]];
    while (end < labels.size() && labels[end] == labels[start]) own.push_back(end++);
  }
  return pixels;
}

// `pixels` must not be empty.
inline Rect box_around(const PixelList& pixels, int width) {
  int left = width, top = pixels.front() / width, right = 0, bottom = 0;
  for (const int pixel : pixels) {
    const int x = pixel % width, y = pixel / width;
    left = std::min(left, x), right = std::max(right, x + 1);
    top = std::min(top, y), bottom = std::max(bottom, y + 1);
  }
  return {left, top, right - left, bottom - top};
}

// One row of x and y for each pixel.
inline Points positions_of(const PixelList& pixels, int width) {
  Points positions(pixels.size(), 2);
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    positions(i, 0) = float(pixels[i] % width);
    positions(i, 1) = float(pixels[i] / width);
  }
  return positions;
}

}  // namespace vseg::thirde
