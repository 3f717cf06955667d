// Visiting the pixels of masks and label images, which lie in long runs.
#pragma once

#include "image/image.h"
#include "image/simd.h"

namespace vseg {

// Calls visit(label, y, first, end) for each horizontal run of one label other than 0.
template <class Label, class Visit>
void for_each_run(ImageView<const Label> labels, const Visit& visit) {
  constexpr int kBlock = 32;
  vectorised([&, labels] {
    for (int y = 0; y < labels.height; ++y) {
      const Label* row = labels.row(y);
      for (int first = 0, end = 0; first < labels.width; first = end) {
        const Label label = row[first];
        for (; end + kBlock <= labels.width; end += kBlock) {
          Label differs = 0;
#pragma omp simd reduction(| : differs)
          for (int k = 0; k < kBlock; ++k) differs |= row[end + k] ^ label;
          if (differs) break;
        }
        while (end < labels.width && row[end] == label) ++end;
        if (label != 0) visit(label, y, first, end);
      }
    }
  });
}

inline int area_of(ByteView mask) {
  return vectorised([=] {
    int area = 0;
    for (const std::uint8_t inside : mask) area += inside;
    return area;
  });
}

// Calls visit(x, y) for at most `most` evenly spaced pixels of the mask.
template <class Visit>
void for_some_pixels(ByteView mask, int most, const Visit& visit) {
  const int stride = area_of(mask) / most + 1;
  int skipped = 0;
  for_each_run(mask, [&](std::uint8_t, int y, int first, int end) {
    int x = first + skipped;
    for (; x < end; x += stride) visit(x, y);
    skipped = x - end;
  });
}

}  // namespace vseg
