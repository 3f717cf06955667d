#include "engine/sighting.h"

#include "image/lab.h"
#include "image/runs.h"

namespace vseg {
namespace {

constexpr int kMedianPoints = 300;

Movement movement_of(const Moment& moment, const Window& window, ByteView mask) {
  std::vector<Point> points;
  for_some_pixels(mask, kMedianPoints,
                  [&](int x, int y) { points.push_back(window.sample_at(x, y)); });
  return moment.movement(points);
}

}  // namespace

Sighting::Sighting(const Moment& moment, const Window& window, ByteView mask, ColourView lab)
    : Shape(mask, window),
      Movement(movement_of(moment, window, mask)),
      palette(palette_of(lab, mask, window, *this)),
      cropped((low <= window.step()).any() || (high >= moment.working.size - window.step()).any()) {
}

Sighting Sighting::in_box(const Moment& moment, const Rect& box, ByteView mask) {
  const bool is_reduced = (size_of(moment.lab) != size_of(moment.image)).any();
  const Colours lab = is_reduced ? to_lab(crop(moment.image, box)) : crop(moment.lab, box);
  return {moment, Window::of(box), mask, lab};
}

}  // namespace vseg
