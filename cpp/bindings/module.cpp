#include <pybind11/pybind11.h>

#include "image/simd.h"

namespace py = pybind11;

namespace vseg::bindings {

void bind_image(py::module_ module);
void bind_trajectories(py::module_ module);
void bind_motion(py::module_ module);
void bind_labelling(py::module_ module);
void bind_engine(py::module_ module);
void bind_segmentation(py::module_ module);
void bind_thirde(py::module_ module);
void bind_recognition(py::module_ module);
void bind_rendering(py::module_ module);

}  // namespace vseg::bindings

PYBIND11_MODULE(_core, module) {
  using namespace vseg::bindings;
  module.doc() = "The C++ core of vseg. Private: its interface may change in any release.";
  module.def("simd_enabled", &vseg::simd_enabled);
  module.def("set_simd_enabled", &vseg::set_simd_enabled, py::arg("enabled"));
  bind_image(module.def_submodule("image"));
  bind_trajectories(module.def_submodule("trajectories"));
  bind_motion(module.def_submodule("motion"));
  bind_labelling(module.def_submodule("labelling"));
  bind_engine(module.def_submodule("engine"));
  bind_segmentation(module.def_submodule("segmentation"));
  bind_thirde(module.def_submodule("thirde"));
  bind_recognition(module.def_submodule("recognition"));
  bind_rendering(module.def_submodule("rendering"));
}
