// Conversions between NumPy arrays and the core's images.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <memory>
#include <string>
#include <utility>

#include "image/image.h"

namespace py = pybind11;

namespace vseg::bindings {

// Contiguous input is used in place; other strides and safe casts get a copy.
template <class T>
using Array = py::array_t<T, py::array::c_style>;

template <int Channels = 1, class T>
ImageView<const T, Channels> view_of(const Array<T>& array, const char* name) {
  const bool fits = Channels == 1 ? array.ndim() == 2  //
                                  : array.ndim() == 3 && array.shape(2) == Channels;
  if (!fits || array.size() == 0) {
    throw py::value_error(std::string(name) + " must be a non-empty image of " +
                          std::to_string(Channels) + " channel(s)");
  }
  return {array.data(), int(array.shape(0)), int(array.shape(1))};
}

inline ByteView mask_view(const Array<bool>& array, const char* name) {
  const auto view = view_of(array, name);
  return {reinterpret_cast<const std::uint8_t*>(view.data), view.height, view.width};
}

template <class First, class... Rest>
void require_same_size(const First& first, const Rest&... rest) {
  if (((rest.height != first.height || rest.width != first.width) || ...)) {
    throw py::value_error("images must have the same size");
  }
}

// Hands the pixels to NumPy without a copy.
template <class T, int Channels>
Array<T> to_array(Image<T, Channels> image) {
  using Owned = Image<T, Channels>;
  std::vector<py::ssize_t> shape{image.height(), image.width()};
  if (Channels > 1) shape.push_back(Channels);
  auto owned = std::make_unique<Owned>(std::move(image));
  const py::capsule owner(owned.get(), [](void* pointer) { delete static_cast<Owned*>(pointer); });
  return Array<T>(shape, owned.release()->view().data, owner);
}

inline py::object to_mask(Mask mask) { return to_array(std::move(mask)).attr("view")("bool"); }

inline py::tuple to_box(const Rect& rect) {
  return py::make_tuple(rect.left, rect.top, rect.width, rect.height);
}

using Box = std::array<int, 4>;  // left, top, width and height

inline Rect filled_rect(const Box& box) {
  if (box[2] < 1 || box[3] < 1) throw py::value_error("a box must not be empty");
  return {box[0], box[1], box[2], box[3]};
}

template <class Work>
auto without_gil(const Work& work) {
  const py::gil_scoped_release release;
  return work();
}

}  // namespace vseg::bindings
