#include "bindings/arrays.h"
#include "image/lab.h"
#include "image/per_pixel.h"

namespace vseg::bindings {

void bind_image(py::module_ module) {
  using namespace py::literals;
  module.def(
      "to_lab",
      [](const Array<std::uint8_t>& rgb) {
        const ColourView view = view_of<3>(rgb, "rgb");
        return to_array(without_gil([&] { return to_lab(view); }));
      },
      "rgb"_a);
  module.def(
      "flow_distance",
      [](const Array<float>& first, const Array<float>& second) {
        const FlowView one = view_of<2>(first, "first"), other = view_of<2>(second, "second");
        require_same_size(one, other);
        return to_array(flow_distance(one, other));
      },
      "first"_a, "second"_a);
}

}  // namespace vseg::bindings
