#include "segmentation/spots.h"

#include "image/filters.h"
#include "labelling/regions.h"

namespace vseg {
namespace {

int area_near(ByteView mask, const Rect& box, int margin) {
  return area_of(crop(mask, box.grown(margin, mask.height, mask.width)));
}

Spot spot_in(const Rect& box, const Plate& plate, ColourView lab) {
  Spot spot{box, {}, {}};
  float clearest = -1;
  for (int y = box.top; y < box.bottom(); ++y) {
    for (int x = box.left; x < box.right(); ++x) {
      const std::array<float, 3> under = plate.colour(y, x);
      std::array<float, 3> contrast;
      for (int c = 0; c < 3; ++c) contrast[c] = lab.pixel(y, x)[c] - under[c];
      const float clarity = square(contrast[0]) + square(contrast[1]) + square(contrast[2]);
      if (clarity > clearest) clearest = clarity, spot.background = under, spot.contrast = contrast;
    }
  }
  return spot;
}

}  // namespace

std::vector<Spot> find_spots(const Plate& plate, ColourView lab, ByteView foreground,
                             ByteView ignored, const SpotOptions& options) {
  const Mask outliers = plate.outliers(lab, options.deviations);
  // Outliers within two pixels of each other are one spot.
  const Components parts = connected_components(dilate(outliers, 1));
  std::vector<Spot> spots;
  if (parts.count == 0 || parts.count > options.most) return spots;
  const Mask bodies = erode(foreground, 2);
  for (const auto& [label, region] : measure_regions(parts.labels)) {
    const Rect box = region.box();
    if (area_near(outliers, box, 0) <= options.largest_area && !area_near(ignored, box, 1) &&
        !area_near(bodies, box, options.clearance)) {
      spots.push_back(spot_in(box, plate, lab));
    }
  }
  return spots;
}

}  // namespace vseg
