#include "engine/picture.h"

#include "image/filters.h"
#include "image/lab.h"
#include "image/per_pixel.h"
#include "labelling/upsample.h"

namespace vseg {
namespace {

// Widths of bins: for lightness and chroma in 8-bit Lab, and for the logarithm of contrast.
constexpr float kTextureBins[2] = {25, 6.5f}, kGrainBin = 0.7f;
// Samples: the reach of a sample's surroundings, and of the square whose contrast is measured.
constexpr int kSurroundings = 3, kGrain = 2;

Field grain_of(FloatView lightness) {
  const Field detail = per_pixel([](float own, float around) { return std::abs(own - around); },
                                 lightness, box_mean(lightness, 1));
  return per_pixel([](float contrast) { return fast_log(contrast + 1); }, box_mean(detail, kGrain));
}

Bins texture_bins(ColourView lab) {
  Bins bins(lab.height, lab.width);
  const Field planes[3] = {channel_of<float>(lab, 0), channel_of<float>(lab, 1),
                           channel_of<float>(lab, 2)};
  for (int c = 0; c < 3; ++c) bins.add(planes[c], kTextureBins[c > 0]);
  for (int c = 0; c < 3; ++c) bins.add(box_mean(planes[c], kSurroundings), kTextureBins[c > 0]);
  bins.add(grain_of(planes[0]), kGrainBin);
  return bins;
}

}  // namespace

Picture::Picture(ColourView image, const Window& window)
    : window(window), rgb(window.take(image)), lab(to_lab(rgb)), texture(texture_bins(lab)) {}

Mask Picture::enlarge(ByteView mask, ColourView image) const {
  const Rect pixels = window.pixels();
  if (pixels.height == mask.height && pixels.width == mask.width) return Mask(mask);
  auto enlarged = LabelImage::unset(pixels.height, pixels.width);
  upsample_labels(per_pixel([](std::uint8_t inside) { return std::int32_t{inside}; }, mask), rgb,
                  crop(image, pixels), enlarged.view());
  return per_pixel([](std::int32_t label) { return label != 0; }, enlarged);
}

}  // namespace vseg
