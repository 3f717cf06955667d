// Three 8-bit channels in one word, so that vector instructions can gather and blend whole pixels.
#pragma once

#include "image/fast_math.h"
#include "image/image.h"

namespace vseg {

using Packed = std::uint32_t;

inline int channel(Packed colour, int index) { return (colour >> (8 * index)) & 0xff; }

inline Image<Packed> pack(ColourView image) {
  Image<Packed> packed(image.height, image.width);
  Packed* words = &packed[0];
#pragma omp simd
  for (int i = 0; i < image.size(); ++i) {
    words[i] = image.data[3 * i] | image.data[3 * i + 1] << 8 | image.data[3 * i + 2] << 16;
  }
  return packed;
}

// `share` of the second colour is in 256ths.
inline Packed blend(Packed first, Packed second, Packed share) {
  const auto lanes = [&](Packed mask, Packed half) {
    return (((first & mask) * (256 - share) + (second & mask) * share + half) >> 8) & mask;
  };
  return lanes(0xff00ff, 0x800080) | lanes(0xff00, 0x8000);
}

// Bilinear interpolation in an image of at least 2 x 2. Outside it the border repeats.
inline Packed sample_packed(ImageView<const Packed> image, float x, float y) {
  const int u = int(256 * clamp(x, 0, image.width - 1.f) + 0.5f);
  const int v = int(256 * clamp(y, 0, image.height - 1.f) + 0.5f);
  const int left = std::min(u >> 8, image.width - 2), top = std::min(v >> 8, image.height - 2);
  const int upper = top * image.width + left, lower = upper + image.width;
  return blend(blend(image.data[upper], image.data[upper + 1], u - 256 * left),
               blend(image.data[lower], image.data[lower + 1], u - 256 * left), v - 256 * top);
}

}  // namespace vseg
