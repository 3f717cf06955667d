#include "engine/outline/view.h"

#include "image/lab.h"

namespace vseg {

Side::Side(const Moment& moment, const Neighbour& neighbour, const Window& window,
           const Point& offset)
    : flow(window.take(neighbour.flow, moment.working)),
      background(window.take(neighbour.background, moment.working)),
      noise(neighbour.noise * (moment.working.step() / window.step()).mean()) {
  const Window there = window.shifted(offset, moment.working.size);
  lab = to_lab(there.take(neighbour.image));
  shift = window.placement(there).start;
}

View::View(const Moment& moment, const Window& window, const Point& shift)
    : Picture(moment.image, window) {
  if (moment.before) sides.emplace_back(moment, *moment.before, window, -shift);
  if (moment.after) sides.emplace_back(moment, *moment.after, window, shift);
}

}  // namespace vseg
