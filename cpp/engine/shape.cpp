#include "engine/shape.h"

#include "image/runs.h"

namespace vseg {

Shape::Shape(ByteView mask, const Window& window) {
  Point first_sample = size_of(mask), last_sample = Point::Zero();
  double count = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0;
  for_each_run(mask, [&](std::uint8_t, int row, int first, int end) {
    const double length = end - first, middle = (first + end - 1) / 2.;
    first_sample = first_sample.min(Point(first, row));
    last_sample = last_sample.max(Point(end - 1, row));
    count += length, x += length * middle, y += length * row;
    xx += length * (middle * middle + (length * length - 1) / 12);
    xy += length * middle * row, yy += length * row * row;
  });
  const Point step = window.step();
  const Eigen::Vector2d mean = Eigen::Vector2d(x, y) / count;
  low = window.corner + step * first_sample, high = window.corner + step * (last_sample + 1);
  area = count * step.prod(), centre = window.sample_at(mean.x(), mean.y());
  // Half a sample more keeps the ellipse of a line from being flat.
  spread = Eigen::Matrix2d{{xx, xy}, {xy, yy}} / count - mean * mean.transpose() +
           Eigen::Matrix2d::Identity() / 2;
  spread = step.matrix().asDiagonal() * spread * step.matrix().asDiagonal();
}

}  // namespace vseg
