#include "motion/masked_fit.h"
#include "bindings/arrays.h"

namespace vseg::bindings {

using namespace py::literals;

void bind_masked_fit(py::module_ module) {
  module.def(
      "fit_background",
      [](const Array<std::uint8_t>& grey, const Array<float>& flow, const Array<float>& reverse,
         const Array<std::uint8_t>& objects) {
        const ByteView image = view_of(grey, "grey"), covered = view_of(objects, "objects");
        const FlowView there = view_of<2>(flow, "flow"), back = view_of<2>(reverse, "reverse");
        require_same_size(image, covered, there, back);
        if (std::min(image.height, image.width) < 32) throw py::value_error("grey is too small");
        auto fit = without_gil([&] { return fit_background(image, there, back, covered); });
        return py::make_tuple(to_array(std::move(fit.flow)), fit.noise);
      },
      "grey"_a, "flow"_a, "reverse"_a, "objects"_a);
}

}  // namespace vseg::bindings
