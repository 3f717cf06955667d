#include "bindings/arrays.h"

namespace vseg::bindings {

void bind_tracks(py::module_) {}

}  // namespace vseg::bindings
