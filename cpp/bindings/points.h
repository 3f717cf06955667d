// Conversions between NumPy arrays and the core's points and per-point values.
#pragma once

#include <vector>

#include "bindings/arrays.h"
#include "trajectories/points.h"

namespace vseg::bindings {

template <class T>
Array<T> copy_to_array(const std::vector<T>& values) {
  return Array<T>(py::ssize_t(values.size()), values.data());
}

template <class T>
std::vector<T> to_vector(const Array<T>& array, py::ssize_t size, const char* name) {
  if (array.ndim() != 1 || array.size() != size) {
    throw py::value_error(std::string(name) + " must have shape (" + std::to_string(size) + ",)");
  }
  return {array.data(), array.data() + size};
}

inline int point_count(const Array<float>& array) {
  if (array.ndim() != 2 || array.shape(1) != 2) throw py::value_error("points must be (N, 2)");
  return int(array.shape(0));
}

inline Points to_points(const Array<float>& array) {
  Points points(point_count(array));
  const float* xy = array.data();
  for (int i = 0; i < points.size(); ++i) {
    points.x[i] = xy[2 * i];
    points.y[i] = xy[2 * i + 1];
  }
  return points;
}

inline Array<float> points_to_array(const Points& points) {
  Array<float> array({points.size(), 2});
  float* xy = array.mutable_data();
  for (int i = 0; i < points.size(); ++i) {
    xy[2 * i] = points.x[i];
    xy[2 * i + 1] = points.y[i];
  }
  return array;
}

}  // namespace vseg::bindings
