// Conversions that the engine's bindings share.
#pragma once

#include <pybind11/eigen.h>
#include <pybind11/stl.h>

#include "bindings/arrays.h"
#include "engine/moment.h"

namespace vseg::bindings {

struct KeptArrays {
  std::vector<py::object> arrays;
};

// A moment with the arrays that it looks at.
struct HeldMoment : KeptArrays, Moment {
  HeldMoment(KeptArrays kept, ColourView image, ColourView lab, std::optional<Neighbour> before,
             std::optional<Neighbour> after)
      : KeptArrays(std::move(kept)), Moment(image, lab, before, after) {}
};

inline Rect rect_within(const Box& box, int height, int width) {
  const auto [left, top, across, down] = box;
  if (std::min(left, top) < 0 || std::min(across, down) < 1 || across > width - left ||
      down > height - top) {
    throw py::value_error("the box must lie within the image");
  }
  return {left, top, across, down};
}

// A mask that fills a box of the moment's image.
inline std::pair<Rect, ByteView> boxed_mask(const Moment& moment, const Box& box,
                                            const Array<bool>& mask) {
  const Rect rect = rect_within(box, moment.image.height, moment.image.width);
  const ByteView view = mask_view(mask, "mask");
  require_same_size(rect, view);
  return {rect, view};
}

// A property that is read by value: NumPy would otherwise see later changes.
template <class Class, class Owner, class Value>
void def_value(Class& bound, const char* name, Value Owner::* member) {
  using Bound = typename Class::type;
  bound.def_property(
      name, [member](const Bound& self) { return self.*member; },
      [member](Bound& self, const Value& value) { self.*member = value; });
}

}  // namespace vseg::bindings
