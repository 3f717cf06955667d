// A rectangle of the frame, sampled at a resolution of its own.
#pragma once

#include <Eigen/Core>

#include "features/sampling.h"

namespace vseg {

// x and y in pixels of the input, whose corner is at 0.
using Point = Eigen::Array2d;

template <class T, int Channels>
Point size_of(ImageView<T, Channels> image) {
  return {image.width, image.height};
}

struct Window {
  Point corner, size;
  int rows, columns;  // of samples

  // With a sample for each pixel.
  static Window of(const Rect& pixels);
  // Whole pixels from `low` to `high` of a frame, as at most about so many samples.
  static Window spanning(Point low, const Point& high, const Point& frame_size, double samples);

  Point step() const { return size / Point(columns, rows); }
  Point sample_at(double column, double row) const {
    return corner + step() * Point(column + 0.5, row + 0.5);
  }
  Rect pixels() const { return {int(corner.x()), int(corner.y()), int(size.x()), int(size.y())}; }
  bool overlaps(const Window& other) const {
    return (corner < other.corner + other.size).all() && (other.corner < corner + size).all();
  }

  // Moved by about `offset`, as far as the frame reaches.
  Window shifted(const Point& offset, const Point& frame_size) const;
  // The samples within a box, and the window of some samples.
  Rect between(const Point& low, const Point& high) const;
  Window part(const Rect& samples) const;

  // Where its samples lie: from `origin` in `unit` pixels, or among those of another window.
  Placement coordinates(const Point& origin, const Point& unit) const;
  Placement placement(const Window& other) const {
    return coordinates(other.sample_at(0, 0), other.step());
  }

  // `values`, which lie on `source`, at this window's samples. The border repeats.
  template <class Values>
  auto take(const Values& values, const Window& source) const {
    return resample(values.view(), placement(source), rows, columns);
  }
  // The same for values with the input's size.
  template <class Values>
  auto take(const Values& values) const {
    return take(values, of({0, 0, values.width, values.height}));
  }
  // The same, but 0 beyond `source`.
  Field take_within(FloatView values, const Window& source) const;
};

}  // namespace vseg
