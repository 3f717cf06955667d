#include "labelling/barrier.h"

#include "image/packed_colour.h"
#include "image/simd.h"

namespace vseg {
namespace {

constexpr int kRounds = 2;
constexpr Packed kWhite = 0xffffff;

// No channel of `high` is below that of `low`, so the subtraction borrows nothing.
int range(Packed low, Packed high) {
  const Packed gaps = high - low;
  return channel(gaps, 0) + channel(gaps, 1) + channel(gaps, 2);
}

Image<Packed> transposed(const Image<Packed>& image) {
  auto result = Image<Packed>::unset(image.width(), image.height());
  for (int x = 0, width = image.width(), height = image.height(); x < width; ++x) {
    const Packed* column = &image[x];
    Packed* row = &result(x, 0);
    for (int y = 0; y < height; ++y) row[y] = column[y * width];
  }
  return result;
}

// Extends the best path to each pixel down and then up, a whole row at once. `low` and `high`
// bound the colours along it.
void sweep(const Image<Packed>& colours, Image<Packed>& low, Image<Packed>& high) {
  const int width = colours.width();
  std::vector<Packed> new_low(width), new_high(width);
  const auto relax = [&](int y, int from) {
    using Byte = unsigned char;
    const auto bytes = [](const Packed& first) { return reinterpret_cast<const Byte*>(&first); };
    const Byte *own = bytes(colours(y, 0)), *lows = bytes(low(from, 0)),
               *highs = bytes(high(from, 0));
    Byte* lower = reinterpret_cast<Byte*>(new_low.data());
    Byte* higher = reinterpret_cast<Byte*>(new_high.data());
    for (int i = 0, end = 4 * width; i < end; ++i) lower[i] = own[i] < lows[i] ? own[i] : lows[i];
    for (int i = 0, end = 4 * width; i < end; ++i)
      higher[i] = own[i] > highs[i] ? own[i] : highs[i];
    Packed *row_low = &low(y, 0), *row_high = &high(y, 0);
#pragma omp simd
    for (int x = 0; x < width; ++x) {
      const Packed a = new_low[x], b = new_high[x], c = row_low[x], d = row_high[x];
      const bool better = range(a, b) < range(c, d);
      row_low[x] = better ? a : c;
      row_high[x] = better ? b : d;
    }
  };
  for (int y = 1; y < colours.height(); ++y) relax(y, y - 1);
  for (int y = colours.height() - 2; y >= 0; --y) relax(y, y + 1);
}

}  // namespace

Image<float> barrier_distance(ColourView lab, ByteView seeds) {
  auto distance = Image<float>::unset(lab.height, lab.width);
  vectorised([&] {
    const Image<Packed> upright = pack(lab), sideways = transposed(upright);
    Image<Packed> low = upright, high = upright;
    for (int i = 0; i < lab.size(); ++i) {
      if (!seeds[i]) low[i] = 0, high[i] = kWhite;
    }
    for (int pass = 0; pass < 2 * kRounds; ++pass) {
      sweep(pass % 2 ? sideways : upright, low, high);
      low = transposed(low), high = transposed(high);
    }
    sweep(upright, low, high);
    for (int i = 0; i < lab.size(); ++i) distance[i] = range(low[i], high[i]);
  });
  return distance;
}

}  // namespace vseg
