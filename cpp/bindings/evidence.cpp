#include "bindings/arrays.h"

namespace vseg::bindings {

void bind_evidence(py::module_) {}

}  // namespace vseg::bindings
