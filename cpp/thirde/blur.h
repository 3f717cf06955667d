#pragma once

#include "image/image.h"

namespace vseg::thirde {

// How far, in pixels, `gaussian_blur` spreads a value.
int blur_radius(float sigma);

// Convolves with a Gaussian of `sigma` pixels, taking everything outside the image as zero.
Image<float> gaussian_blur(FloatView image, float sigma);

}  // namespace vseg::thirde
