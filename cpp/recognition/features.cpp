#include "recognition/features.h"

#include "image/simd.h"

namespace vseg {

Image<float> project(FloatView descriptors, FloatView basis) {
  static_assert(kFeatureLength == kBlockWidth, "the basis serves as one block");
  constexpr int kStretch = 32;
  Image<float> features(descriptors.height, kFeatureLength);
  vectorised([&] {
    for (int i = 0; i < descriptors.height; ++i) {
      int at = 0;
      for (; at + kStretch <= descriptors.width; at += kStretch) {
        add_products<kStretch>(&descriptors(i, at), basis.row(at), &features(i, 0));
      }
      for (; at < descriptors.width; ++at) {
        add_products<1>(&descriptors(i, at), basis.row(at), &features(i, 0));
      }
    }
  });
  return features;
}

}  // namespace vseg
