#include "segmentation/spots.h"

#include "image/filters.h"
#include "labelling/regions.h"

namespace vseg {
namespace {

int area_near(ByteView mask, const Region& region, int margin) {
  const int left = std::max(region.left - margin, 0),
            right = std::min(region.right + margin, mask.width);
  int area = 0;
  for (int y = std::max(region.top - margin, 0); y < std::min(region.bottom + margin, mask.height);
       ++y) {
    for (int x = left; x < right; ++x) area += mask(y, x);
  }
  return area;
}

Spot spot_in(const Region& region, const Plate& plate, ColourView lab) {
  Spot spot{
      {region.left, region.top, region.right - region.left, region.bottom - region.top}, {}, {}};
  float clearest = -1;
  for (int y = region.top; y < region.bottom; ++y) {
    for (int x = region.left; x < region.right; ++x) {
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
    if (area_near(outliers, region, 0) <= options.largest_area && !area_near(ignored, region, 1) &&
        !area_near(bodies, region, options.clearance)) {
      spots.push_back(spot_in(region, plate, lab));
    }
  }
  return spots;
}

}  // namespace vseg
