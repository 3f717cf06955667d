#include <pybind11/pybind11.h>

#include "common/simd.h"

namespace py = pybind11;

namespace vseg::bindings {

void bind_tracks(py::module_ module);
void bind_motion(py::module_ module);
void bind_evidence(py::module_ module);
void bind_masks(py::module_ module);
void bind_models(py::module_ module);
void bind_recognition(py::module_ module);

}  // namespace vseg::bindings

PYBIND11_MODULE(_core, module) {
  using namespace vseg::bindings;
  module.doc() = "The C++ core of vseg. Private: its interface may change in any release.";
  module.def("simd_enabled", &vseg::simd_enabled);
  module.def("set_simd_enabled", &vseg::set_simd_enabled, py::arg("enabled"));
  bind_tracks(module.def_submodule("tracks"));
  bind_motion(module.def_submodule("motion"));
  bind_evidence(module.def_submodule("evidence"));
  bind_masks(module.def_submodule("masks"));
  bind_models(module.def_submodule("models"));
  bind_recognition(module.def_submodule("recognition"));
}
