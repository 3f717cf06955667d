#include "masks/barrier.h"

#include "common/simd.h"

namespace vseg {
namespace {

constexpr int kRounds = 2;

// The colour range along the best path found to each pixel, one plane for each channel.
class Paths {
 public:
  Paths(int height, int width) : height_(height), width_(width), planes_(9 * height * width) {}

  std::uint8_t* colour(int channel) { return plane(channel); }
  std::uint8_t* low(int channel) { return plane(3 + channel); }
  std::uint8_t* high(int channel) { return plane(6 + channel); }

  // Extends paths down and then up; a whole row is relaxed at once, so the loop vectorises.
  void sweep() {
    for (int y = 1; y < height_; ++y) relax(y * width_, (y - 1) * width_);
    for (int y = height_ - 2; y >= 0; --y) relax(y * width_, (y + 1) * width_);
  }

  Paths transposed() {
    Paths result(width_, height_);
    for (int k = 0; k < 9; ++k) {
      const std::uint8_t* __restrict from = plane(k);
      std::uint8_t* __restrict to = result.plane(k);
      for (int x = 0; x < width_; ++x) {
        for (int y = 0, rows = height_, step = width_; y < rows; ++y) {
          to[x * rows + y] = from[y * step + x];
        }
      }
    }
    return result;
  }

 private:
  std::uint8_t* plane(int index) { return &planes_[index * height_ * width_]; }

  void relax(int row, int from) {
    std::uint8_t* const base = planes_.data();
    const int size = height_ * width_, width = width_;
#pragma omp simd
    for (int x = 0; x < width; ++x) {
      std::int16_t gain = 0;
      const auto bounds = [&](int c) {
        const std::uint8_t value = base[c * size + row + x];
        const std::uint8_t low = base[(3 + c) * size + from + x];
        const std::uint8_t high = base[(6 + c) * size + from + x];
        return std::pair{value < low ? value : low, value > high ? value : high};
      };
      for (int c = 0; c < 3; ++c) {
        const auto [low, high] = bounds(c);
        gain += base[(6 + c) * size + row + x] - base[(3 + c) * size + row + x] - (high - low);
      }
      for (int c = 0; c < 3; ++c) {
        const auto [low, high] = bounds(c);
        std::uint8_t& own_low = base[(3 + c) * size + row + x];
        std::uint8_t& own_high = base[(6 + c) * size + row + x];
        const std::uint8_t old_low = own_low, old_high = own_high;
        own_low = gain > 0 ? low : old_low;
        own_high = gain > 0 ? high : old_high;
      }
    }
  }

  int height_, width_;
  std::vector<std::uint8_t> planes_;
};

}  // namespace

Image<float> barrier_distance(ColourView lab, ByteView seeds) {
  Paths paths(lab.height, lab.width);
  Image<float> distance(lab.height, lab.width);
  vectorised([&] {
    const int size = lab.size();
    for (int c = 0; c < 3; ++c) {
      std::uint8_t *colour = paths.colour(c), *low = paths.low(c), *high = paths.high(c);
#pragma omp simd
      for (int i = 0; i < size; ++i) {
        const std::uint8_t value = lab.data[3 * i + c];
        colour[i] = value;
        low[i] = seeds.data[i] ? value : 0;
        high[i] = seeds.data[i] ? value : 255;
      }
    }
    for (int pass = 0; pass < 2 * kRounds; ++pass) {
      paths.sweep();
      paths = paths.transposed();
    }
    paths.sweep();
    for (int c = 0; c < 3; ++c) {
      const std::uint8_t *low = paths.low(c), *high = paths.high(c);
      for (int i = 0; i < size; ++i) distance[i] += high[i] - low[i];
    }
  });
  return distance;
}

}  // namespace vseg
