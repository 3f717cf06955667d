#include "engine/palette.h"

#include "image/runs.h"

namespace vseg {
namespace {

constexpr int kPalettePoints = 2000;  // More would cost time and change nothing.

const auto kChromaBins = [] {
  // Lab units. Bins are narrow near grey, where most of a scene lies.
  constexpr int kEdges[kPaletteSide - 1] = {-28, -12, -4, 4, 12, 24, 40};
  std::array<std::uint8_t, 256> bins{};
  for (int level = 0; level < 256; ++level) {
    for (const int edge : kEdges) bins[level] += level - 128 >= edge;
  }
  return bins;
}();

}  // namespace

int palette_bin(const std::uint8_t* lab) {
  const int lightness = lab[0] * kPaletteSide / 256;
  return (lightness * kPaletteSide + kChromaBins[lab[1]]) * kPaletteSide + kChromaBins[lab[2]];
}

int palette_band(const Shape& shape, double y) {
  const double deviations = (y - shape.centre.y()) / std::sqrt(shape.spread(1, 1));
  return (deviations > -0.5) + (deviations > 0.5);
}

Palette palette_of(ColourView lab, ByteView mask, const Window& window, const Shape& shape) {
  std::vector<int> bands(mask.height);
  for (int y = 0; y < mask.height; ++y) bands[y] = palette_band(shape, window.sample_at(0, y).y());
  Palette counts = Palette::Zero();
  int total = 0;
  for_some_pixels(mask, kPalettePoints,
                  [&](int x, int y) { ++counts(bands[y], palette_bin(lab.pixel(y, x))), ++total; });
  return counts / std::max(total, 1);
}

}  // namespace vseg
