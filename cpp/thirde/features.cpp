#include "thirde/features.h"

#include <cmath>

#include "thirde/blur.h"

namespace vseg::thirde {
namespace {

using Colour = std::array<float, 3>;

constexpr float kRange = 100.f;
// Blobworld tries windows of 0.5 to 3.5 px and stops where polarity changes by less than 2%.
constexpr float kScaleStep = 0.5f;
constexpr int kScaleCount = 7;
constexpr float kSettledPolarity = 0.02f;
// Below this contrast, a tenth of a strong texture's, an area is plain at any scale.
constexpr float kPlainContrast = 2.f;
// Pixels: the window of the flow's structure test, near the patch size of the flow itself.
constexpr float kFlowWindow = 2.f;
// The smaller eigenvalue, in squared lightness per pixel, that earns half the confidence.
constexpr float kHalfConfidence = 2.f;

float luma(float r, float g, float b) { return 0.299f * r + 0.587f * g + 0.114f * b; }

Colour to_yuv(float r, float g, float b) {
  return {luma(r, g, b), -0.147f * r - 0.289f * g + 0.436f * b,
          0.615f * r - 0.515f * g - 0.100f * b};
}

// Hue and saturation as a point in the plane, so that hue does not wrap, and intensity.
Colour to_xyi(float r, float g, float b) {
  const float intensity = (r + g + b) / 3;
  const float along = r - (g + b) / 2, across = std::sqrt(0.75f) * (g - b);
  const float chroma = std::sqrt(along * along + across * across);
  if (chroma == 0) return {0, 0, intensity};
  const float saturation = kRange * (1 - std::min({r, g, b}) / intensity);
  return {saturation * along / chroma, saturation * across / chroma, intensity};
}

// CIE L*a*b* under D65, of the stored values as the thesis has it: sRGB's curve is not undone.
Colour to_lab(float r, float g, float b) {
  const auto compress = [](float value) {
    value /= kRange;
    return value > 0.008856f ? std::cbrt(value) : 7.787f * value + 16.f / 116;
  };
  const float x = compress((0.412453f * r + 0.357580f * g + 0.180423f * b) / 0.950456f);
  const float y = compress(0.212671f * r + 0.715160f * g + 0.072169f * b);
  const float z = compress((0.019334f * r + 0.119193f * g + 0.950227f * b) / 1.088754f);
  return {116 * y - 16, 500 * (x - y), 200 * (y - z)};
}

Colour scaled(const std::uint8_t* rgb) {
  return {rgb[0] * kRange / 255, rgb[1] * kRange / 255, rgb[2] * kRange / 255};
}

Colour convert(const Colour& rgb, ColourSpace space) {
  const auto [r, g, b] = rgb;
  if (space == ColourSpace::kYuv) return to_yuv(r, g, b);
  if (space == ColourSpace::kXyi) return to_xyi(r, g, b);
  if (space == ColourSpace::kLab) return to_lab(r, g, b);
  return rgb;
}

struct Gradients {
  Image<float> x, y;

  explicit Gradients(ColourView rgb) : x(rgb.height, rgb.width), y(x) {
    Image<float> grey = x;
    for (int i = 0; i < rgb.size(); ++i) {
      const auto [r, g, b] = scaled(rgb.pixel(i));
      grey[i] = luma(r, g, b);
    }
    for (int row = 1; row + 1 < rgb.height; ++row) {
      for (int column = 1; column + 1 < rgb.width; ++column) {
        x(row, column) = (grey(row, column + 1) - grey(row, column - 1)) / 2;
        y(row, column) = (grey(row + 1, column) - grey(row - 1, column)) / 2;
      }
    }
  }
};

// The windowed second-moment matrix of the gradients.
struct SecondMoments {
  Image<float> xx, xy, yy;

  SecondMoments(const Gradients& gradients, float sigma) {
    const auto windowed = [&](Image<float> first, const Image<float>& second) {
      for (int i = 0; i < first.size(); ++i) first[i] *= second[i];
      return gaussian_blur(first, sigma);
    };
    xx = windowed(gradients.x, gradients.x);
    xy = windowed(gradients.x, gradients.y);
    yy = windowed(gradients.y, gradients.y);
  }

  // The larger, then the smaller.
  std::array<float, 2> eigenvalues(int i) const {
    const float mean = (xx[i] + yy[i]) / 2, half_difference = (xx[i] - yy[i]) / 2;
    const float radius = std::sqrt(half_difference * half_difference + xy[i] * xy[i]);
    return {mean + radius, std::max(mean - radius, 0.f)};
  }
};

}  // namespace

Image<float, 3> colour_features(ColourView rgb, ColourSpace space) {
  Image<float, 3> features(rgb.height, rgb.width);
  for (int i = 0; i < rgb.size(); ++i) {
    const Colour colour = convert(scaled(rgb.pixel(i)), space);
    std::copy(colour.begin(), colour.end(), features.view().pixel(i));
  }
  return features;
}

Image<float, 2> texture_features(ColourView rgb) {
  const Gradients gradients(rgb);
  Image<float, 2> features(rgb.height, rgb.width);
  std::vector<float> last_polarity(rgb.size(), -1.f);
  std::vector<bool> settled(rgb.size(), false);
  for (int scale = 1; scale <= kScaleCount; ++scale) {
    const float sigma = scale * kScaleStep;
    const SecondMoments moments(gradients, sigma);
    const Image<float> mean_x = gaussian_blur(gradients.x, sigma);
    const Image<float> mean_y = gaussian_blur(gradients.y, sigma);
    for (int i = 0; i < rgb.size(); ++i) {
      if (settled[i]) continue;
      const auto [larger, smaller] = moments.eigenvalues(i);
      const float contrast = 2 * std::sqrt(larger + smaller);
      features.view().pixel(i)[0] = larger > 0 ? (1 - smaller / larger) * contrast : 0;
      features.view().pixel(i)[1] = contrast;
      settled[i] = contrast < kPlainContrast;
      if (settled[i]) continue;
      // The mean gradient over the root mean square along the main direction: as Blobworld's
      // polarity, 1 where all gradients agree and 0 where they cancel, but made of convolutions.
      const float polarity = std::sqrt((mean_x[i] * mean_x[i] + mean_y[i] * mean_y[i]) / larger);
      settled[i] = std::abs(polarity - last_polarity[i]) < kSettledPolarity;
      last_polarity[i] = polarity;
    }
  }
  return features;
}

Image<float> flow_confidence(ColourView rgb) {
  const SecondMoments moments(Gradients(rgb), kFlowWindow);
  Image<float> confidence(rgb.height, rgb.width);
  for (int i = 0; i < rgb.size(); ++i) {
    const float smaller = moments.eigenvalues(i)[1];
    confidence[i] = smaller / (smaller + kHalfConfidence);
  }
  return confidence;
}

}  // namespace vseg::thirde
