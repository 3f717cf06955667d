// Three 8-bit channels in one word, so that vector instructions can gather and blend whole pixels.
#pragma once

#include <cstdlib>

#include "image/fast_math.h"
#include "image/image.h"
#include "image/simd.h"

namespace vseg {

using Packed = std::uint32_t;

inline int channel(Packed colour, int index) { return (colour >> (8 * index)) & 0xff; }

// Whole words are read and written, lowest byte first, since three bytes at a time is slow.
inline Image<Packed> pack(ColourView image) {
  auto packed = Image<Packed>::unset(image.height, image.width);
  Packed* words = &packed[0];
  const int last = image.size() - 1;
  for (int i = 0; i < last; ++i) std::memcpy(words + i, image.pixel(i), sizeof(Packed));
  words[last] = 0;
  std::memcpy(words + last, image.pixel(last), 3);
  for (int i = 0; i < last; ++i) words[i] &= 0xffffff;
  return packed;
}

inline Image<std::uint8_t, 3> unpack(ImageView<const Packed> packed) {
  auto image = Image<std::uint8_t, 3>::unset(packed.height, packed.width);
  const auto out = image.view();
  const int last = packed.size() - 1;
  for (int i = 0; i < last; ++i) std::memcpy(out.pixel(i), &packed[i], sizeof(Packed));
  std::memcpy(out.pixel(last), &packed[last], 3);
  return image;
}

// 8-bit Lab stretches lightness, so it counts half.
inline float colour_distance(Packed a, Packed b) {
  const auto gap = [&](int c) { return std::abs(channel(a, c) - channel(b, c)); };
  return 0.5f * (gap(0) + 2 * (gap(1) + gap(2)));
}

// `share` of the second colour is in 256ths.
inline Packed blend(Packed first, Packed second, Packed share) {
  const auto lanes = [&](Packed mask, Packed half) {
    return (((first & mask) * (256 - share) + (second & mask) * share + half) >> 8) & mask;
  };
  return lanes(0xff00ff, 0x800080) | lanes(0xff00, 0x8000);
}

// Bilinear interpolation, a row of points at a time, in an image of at least 2 x 2. Outside it the
// border repeats.
class ColourSampler {
 public:
  ColourSampler(ImageView<const Packed> image, int count)
      : image_(image),
        corners_(count),
        across_(count),
        down_(count),
        upper_(2 * count),
        lower_(2 * count) {}

  // Calls take(i, colour) with the colour at place(i), which gives x and y.
  template <class Place, class Take>
  void sample(const Place& place, const Take& take) {
    const int count = int(corners_.size()), height = image_.height, width = image_.width;
    int *corners = corners_.data(), *across = across_.data(), *down = down_.data();
    VSEG_INDEPENDENT
    for (int i = 0; i < count; ++i) {
      const auto [x, y] = place(i);
      const int u = int(256 * clamp(x, 0, width - 1.f) + 0.5f);
      const int v = int(256 * clamp(y, 0, height - 1.f) + 0.5f);
      const int left = std::min(u >> 8, width - 2), top = std::min(v >> 8, height - 2);
      corners[i] = top * width + left, across[i] = u - 256 * left, down[i] = v - 256 * top;
    }
    // Fetching neighbours in pairs is quicker than the vector instructions' gathering.
    Packed *upper = upper_.data(), *lower = lower_.data();
    const Packed* pixels = image_.data;
    for (int i = 0; i < count; ++i) {
      const Packed* corner = pixels + corners[i];
      std::memcpy(upper + 2 * i, corner, 2 * sizeof(Packed));
      std::memcpy(lower + 2 * i, corner + width, 2 * sizeof(Packed));
    }
    VSEG_INDEPENDENT
    for (int i = 0; i < count; ++i) {
      take(i, blend(blend(upper[2 * i], upper[2 * i + 1], across[i]),
                    blend(lower[2 * i], lower[2 * i + 1], across[i]), down[i]));
    }
  }

 private:
  ImageView<const Packed> image_;
  std::vector<int> corners_, across_, down_;
  std::vector<Packed> upper_, lower_;
};

}  // namespace vseg
