#include "recognition/features.h"

#include "image/simd.h"

namespace vseg {

Image<float> project(FloatView descriptors, FloatView basis) {
  static_assert(kFeatureLength == kBlockWidth, "the basis serves as one block");
  Image<float> features(descriptors.height, kFeatureLength);
  vectorised([&] {
    for (int i = 0; i < descriptors.height; ++i) {
      add_products(descriptors.row(i), descriptors.width, basis.data, &features(i, 0));
    }
  });
  return features;
}

}  // namespace vseg
