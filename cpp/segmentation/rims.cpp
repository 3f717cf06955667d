#include "segmentation/rims.h"

#include "image/filters.h"
#include "image/per_pixel.h"
#include "image/runs.h"

namespace vseg {
namespace {

int range_around(ColourView lab, int x, int y) {
  int sum = 0;
  for (int c = 0; c < 3; ++c) {
    std::uint8_t least = 255, most = 0;
    for (const int row : {std::max(y - 1, 0), y, std::min(y + 1, lab.height - 1)}) {
      for (const int column : {std::max(x - 1, 0), x, std::min(x + 1, lab.width - 1)}) {
        least = std::min(least, lab.pixel(row, column)[c]);
        most = std::max(most, lab.pixel(row, column)[c]);
      }
    }
    sum += most - least;
  }
  return sum;
}

}  // namespace

std::map<std::int32_t, float> rim_contrasts(LabelView labels, ColourView lab) {
  const Mask inside = per_pixel([](std::int32_t label) { return label != 0; }, labels);
  const Mask rims = per_pixel(std::greater<std::uint8_t>(), inside, erode(inside, 1));
  std::map<std::int32_t, float> contrasts, lengths;
  for_each_run(rims.view(), [&](std::uint8_t, int y, int first, int end) {
    float& sum = contrasts[labels(y, first)];
    for (int x = first; x < end; ++x) sum += range_around(lab, x, y);
    lengths[labels(y, first)] += end - first;
  });
  for (auto& [label, sum] : contrasts) sum /= lengths[label];
  return contrasts;
}

}  // namespace vseg
