#include "bindings/arrays.h"

namespace vseg::bindings {

void bind_motion(py::module_) {}

}  // namespace vseg::bindings
