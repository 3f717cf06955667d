#include "engine/window.h"

namespace vseg {

Window Window::of(const Rect& pixels) {
  return {Point(pixels.left, pixels.top), Point(pixels.width, pixels.height), pixels.height,
          pixels.width};
}

Window Window::spanning(Point low, const Point& high, const Point& frame_size, double samples) {
  constexpr double kShortest = kShortestSide;
  low = low.floor().min(frame_size - kShortest).max(0.);
  const Point size = high.ceil().max(low + kShortest).min(frame_size) - low;
  const double step = std::max(std::sqrt(size.prod() / samples), 1.);
  const Point shape = (size / step).rint().max(kShortest);
  return {low, size, int(shape.y()), int(shape.x())};
}

Window Window::shifted(const Point& offset, const Point& frame_size) const {
  return {(corner + offset).rint().max(0.).min(frame_size - size), size, rows, columns};
}

Rect Window::between(const Point& low, const Point& high) const {
  const auto nearest = [&](const Point& point) -> Eigen::Array2i {
    return ((point - corner) / step()).rint().max(0.).min(Point(columns, rows)).cast<int>();
  };
  const Eigen::Array2i first = nearest(low), count = (nearest(high) - first).max(0);
  return {first.x(), first.y(), count.x(), count.y()};
}

Window Window::part(const Rect& samples) const {
  const Window own = of(samples);
  return {corner + step() * own.corner, step() * own.size, own.rows, own.columns};
}

Placement Window::coordinates(const Point& origin, const Point& unit) const {
  const Eigen::Array2f start = ((sample_at(0, 0) - origin) / unit).cast<float>();
  const Eigen::Array2f scale = (step() / unit).cast<float>();
  return {{start.x(), start.y()}, {scale.x(), scale.y()}};
}

Field Window::take_within(FloatView values, const Window& source) const {
  Field result(rows, columns);
  const Rect shared = between(source.corner, source.corner + source.size);
  if (shared.area() == 0) return result;
  const Field known = part(shared).take(values, source);
  for (int y = 0; y < shared.height; ++y) {
    std::copy_n(&known(y, 0), shared.width, &result(shared.top + y, shared.left));
  }
  return result;
}

}  // namespace vseg
