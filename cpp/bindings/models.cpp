#include "bindings/arrays.h"

namespace vseg::bindings {

void bind_models(py::module_) {}

}  // namespace vseg::bindings
