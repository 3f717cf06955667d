// A layout in which every square patch of an image is one run of bytes, and so one vector loop.
#pragma once

#include <cstring>

#include "image/image.h"

namespace vseg {

constexpr int kPatchSide = 8, kPatchArea = kPatchSide * kPatchSide;

// For each column, the kPatchSide pixels from there on, row after row. The border repeats.
class Strips {
 public:
  static constexpr int kBorder = kPatchSide;

  explicit Strips(ByteView image) : height_(image.height), width_(image.width) {
    auto padded = Image<std::uint8_t>::unset(height_ + 2 * kBorder, width_ + 2 * kBorder);
    for (int y = 0; y < padded.height(); ++y) {
      const std::uint8_t* row = image.row(std::clamp(y - kBorder, 0, height_ - 1));
      std::fill_n(&padded(y, 0), kBorder, row[0]);
      std::copy_n(row, width_, &padded(y, kBorder));
      std::fill_n(&padded(y, kBorder + width_), kBorder, row[width_ - 1]);
    }
    const ByteView source = padded;
    strips_ = Rows::unset(source.width - kPatchSide + 1, source.height);
    std::uint8_t* out = &strips_[0];
    for (int x = 0; x + kPatchSide <= source.width; ++x) {
      const std::uint8_t* in = source.pixel(0, x);
#pragma GCC unroll 8
      for (int y = 0; y < source.height; ++y, in += source.width, out += kPatchSide) {
        std::memcpy(out, in, kPatchSide);
      }
    }
  }

  int height() const { return height_; }
  int width() const { return width_; }

  // By its top left pixel, from -kBorder to the image's height and width.
  const std::uint8_t* patch(int y, int x) const { return &strips_(x + kBorder, y + kBorder); }

 private:
  using Rows = Image<std::uint8_t, kPatchSide>;

  int height_, width_;
  Rows strips_;
};

}  // namespace vseg
