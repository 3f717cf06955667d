#include <pybind11/stl.h>

#include "bindings/points.h"
#include "motion/online_grouper.h"

namespace vseg::bindings {
namespace {

using namespace pybind11::literals;

// The 2x3 matrix that maps (x, y, 1) to the new position, as OpenCV writes it.
Array<float> to_matrix(const Affine& motion) {
  const float entries[] = {1 + motion.xx, motion.xy,     motion.x0,
                           motion.yx,     1 + motion.yy, motion.y0};
  return Array<float>({2, 3}, entries);
}

}  // namespace

void bind_motion(py::module_ module) {
  py::class_<MotionGroup>(module, "MotionGroup")
      .def_readonly("id", &MotionGroup::id)
      .def_readonly("size", &MotionGroup::size)
      .def_readonly("age", &MotionGroup::age)
      .def_readonly("error", &MotionGroup::error)
      .def_property_readonly("motion",
                             [](const MotionGroup& group) { return to_matrix(group.motion); });

  py::class_<OnlineGrouper>(module, "OnlineGrouper")
      .def(py::init([](int max_groups, float noise_floor) {
             return OnlineGrouper({max_groups, noise_floor});
           }),
           "max_groups"_a, "noise_floor"_a)
      .def("update", &OnlineGrouper::update, "store"_a, py::call_guard<py::gil_scoped_release>())
      .def("groups", &OnlineGrouper::groups, py::return_value_policy::copy)
      .def("labels", [](const OnlineGrouper& grouper) { return copy_to_array(grouper.labels()); });
}

}  // namespace vseg::bindings
