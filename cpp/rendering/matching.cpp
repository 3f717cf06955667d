#include "rendering/matching.h"

#include "image/simd.h"

namespace vseg {

Mismatch mismatch(ImageView<const float, 3> region, ImageView<const float, 3> colours,
                  FloatView weights, const Rect& places) {
  constexpr int kLanes = 16;  // Places whose sums stay in registers.
  // Red, green, blue and whether in view, for every pixel that some place covers.
  std::array<Field, 4> planes;
  planes.fill(Field(places.height + weights.height, places.width + weights.width + kLanes));
  for (int y = 0; y < planes[0].height(); ++y) {
    for (int x = 0; x < planes[0].width(); ++x) {
      if (!region.contains(places.left + x, places.top + y)) continue;
      for (int c = 0; c < 3; ++c)
        planes[c](y, x) = region.pixel(places.top + y, places.left + x)[c];
      planes[3](y, x) = 1;
    }
  }
  Mismatch found{{places.height, places.width}, {places.height, places.width}};
  vectorised([&] {
    for (int top = 0; top < places.height; ++top) {
      for (int left = 0; left < places.width; left += kLanes) {
        float error[kLanes] = {}, share[kLanes] = {};
        for (int y = 0; y < weights.height; ++y) {
          const float *r = &planes[0](top + y, left), *g = &planes[1](top + y, left);
          const float *b = &planes[2](top + y, left), *in_view = &planes[3](top + y, left);
          for (int x = 0; x < weights.width; ++x) {
            const float weight = weights(y, x), *own = colours.pixel(y, x);
            if (weight == 0) continue;
#pragma omp simd
            for (int i = 0; i < kLanes; ++i) {
              const float dr = r[x + i] - own[0], dg = g[x + i] - own[1], db = b[x + i] - own[2];
              error[i] += weight * in_view[x + i] * (dr * dr + dg * dg + db * db);
              share[i] += weight * in_view[x + i];
            }
          }
        }
        const int count = std::min(kLanes, places.width - left);
        std::copy_n(error, count, &found.error(top, left));
        std::copy_n(share, count, &found.share(top, left));
      }
    }
  });
  return found;
}

}  // namespace vseg
