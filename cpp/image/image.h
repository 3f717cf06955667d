// Dense row-major images with interleaved channels, laid out as NumPy and OpenCV hold them.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace vseg {

// A window on pixels that someone else owns.
template <class T, int Channels = 1>
struct ImageView {
  T* data = nullptr;
  int height = 0;
  int width = 0;

  int size() const { return height * width; }
  T* row(int y) const { return data + std::ptrdiff_t{y} * width * Channels; }
  T* pixel(int index) const { return data + std::ptrdiff_t{index} * Channels; }
  T* pixel(int y, int x) const { return row(y) + x * Channels; }
  T& operator[](int index) const { return data[index]; }
  T& operator()(int y, int x) const { return *pixel(y, x); }
  T* begin() const { return data; }
  T* end() const { return pixel(size()); }
  bool contains(float x, float y) const {
    return x >= 0 && y >= 0 && x <= width - 1 && y <= height - 1;
  }
  ImageView view() const { return *this; }
  operator ImageView<const T, Channels>() const { return {data, height, width}; }
};

// Leaves numbers unset when a vector grows, which saves a pass over the memory.
template <class T>
struct UnsetAllocator : std::allocator<T> {
  template <class U>
  struct rebind {
    using other = UnsetAllocator<U>;
  };
  template <class U>
  void construct(U* place) {
    new (place) U;
  }
};

// An image that owns its pixels.
template <class T, int Channels = 1>
class Image {
 public:
  Image() = default;
  Image(int height, int width, T fill = T{})
      : pixels_(std::size_t(height) * width * Channels, fill), height_(height), width_(width) {}
  explicit Image(ImageView<const T, Channels> source)
      : pixels_(source.begin(), source.end()), height_(source.height), width_(source.width) {}

  // For a caller that writes every pixel.
  static Image unset(int height, int width) {
    Image image;
    image.pixels_.resize(std::size_t(height) * width * Channels);
    image.height_ = height, image.width_ = width;
    return image;
  }

  int height() const { return height_; }
  int width() const { return width_; }
  int size() const { return height_ * width_; }
  bool empty() const { return pixels_.empty(); }
  ImageView<T, Channels> view() { return {pixels_.data(), height_, width_}; }
  ImageView<const T, Channels> view() const { return {pixels_.data(), height_, width_}; }
  operator ImageView<const T, Channels>() const { return view(); }
  T& operator[](int index) { return pixels_[index]; }
  const T& operator[](int index) const { return pixels_[index]; }
  T& operator()(int y, int x) { return view()(y, x); }
  const T& operator()(int y, int x) const { return view()(y, x); }

 private:
  std::vector<T, UnsetAllocator<T>> pixels_;
  int height_ = 0;
  int width_ = 0;
};

using Field = Image<float>;
using Mask = Image<std::uint8_t>;  // 0 or 1
using LabelImage = Image<std::int32_t>;
using Colours = Image<std::uint8_t, 3>;
using Flow = Image<float, 2>;

using FloatView = ImageView<const float>;
using ByteView = ImageView<const std::uint8_t>;
using LabelView = ImageView<const std::int32_t>;
using ColourView = ImageView<const std::uint8_t, 3>;
using FlowView = ImageView<const float, 2>;  // x and y displacement in pixels

// Pixels. Flow, and the fit of the background's motion, need so much room.
inline constexpr int kShortestSide = 32;

struct Rect {
  int left = 0, top = 0, width = 0, height = 0;

  int area() const { return width * height; }
  int right() const { return left + width; }
  int bottom() const { return top + height; }
  // By `margin` on all sides, as far as an image of that size reaches.
  Rect grown(int margin, int image_height, int image_width) const {
    const int x = std::max(left - margin, 0), y = std::max(top - margin, 0);
    return {x, y, std::min(right() + margin, image_width) - x,
            std::min(bottom() + margin, image_height) - y};
  }
  bool contains(int x, int y) const { return x >= left && x < right() && y >= top && y < bottom(); }
};

// `rect` lies within the image.
template <class T, int Channels>
Image<T, Channels> crop(ImageView<const T, Channels> image, const Rect& rect) {
  auto part = Image<T, Channels>::unset(rect.height, rect.width);
  for (int y = 0; y < rect.height; ++y) {
    std::copy_n(image.pixel(rect.top + y, rect.left), rect.width * Channels, part.view().row(y));
  }
  return part;
}

// Bilinear interpolation. Positions outside the image, and NaN, take a border value.
template <class T, int Channels>
std::array<float, Channels> sample(ImageView<T, Channels> image, float x, float y) {
  x = std::min(std::max(0.f, x), image.width - 1.f);
  y = std::min(std::max(0.f, y), image.height - 1.f);
  const int left = int(x), top = int(y);
  const float across = x - left, down = y - top;
  const int right = left + 1 < image.width ? Channels : 0;
  const T* upper = image.pixel(top, left);
  const T* lower = image.pixel(std::min(top + 1, image.height - 1), left);
  std::array<float, Channels> value;
  for (int c = 0; c < Channels; ++c) {
    const float above = upper[c] + across * (upper[c + right] - upper[c]);
    const float below = lower[c] + across * (lower[c + right] - lower[c]);
    value[c] = above + down * (below - above);
  }
  return value;
}

}  // namespace vseg
