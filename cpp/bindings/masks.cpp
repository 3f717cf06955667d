#include "bindings/arrays.h"

namespace vseg::bindings {

void bind_masks(py::module_) {}

}  // namespace vseg::bindings
