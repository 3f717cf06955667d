#include <pybind11/stl.h>

#include "bindings/arrays.h"
#include "bindings/options.h"
#include "segmentation/foreground.h"
#include "segmentation/spots.h"

namespace vseg::bindings {
namespace {

using namespace py::literals;
using Bytes = Array<std::uint8_t>;

ColourView frame_for(const Plate& plate, const Bytes& lab) {
  const ColourView colours = view_of<3>(lab, "lab");
  require_same_size(colours, ByteView{nullptr, plate.height(), plate.width()});
  return colours;
}

void bind_foreground(py::module_ module) {
  OptionsClass<ForegroundOptions>(module, "ForegroundOptions")
      .field("local_weight", &ForegroundOptions::local_weight)
      .field("global_weight", &ForegroundOptions::global_weight)
      .field("camouflage_odds", &ForegroundOptions::camouflage_odds);
  py::class_<Foreground>(module, "Foreground")
      .def(py::init([](int height, int width, const ForegroundOptions& options,
                       const PlateOptions& plate) {
             if (std::min(height, width) < kShortestSide) throw py::value_error("too small");
             return Foreground(height, width, options, plate);
           }),
           "height"_a, "width"_a, "options"_a, "plate"_a)
      .def_property_readonly("plate", &Foreground::plate)
      .def(
          "follow",
          [](Foreground& foreground, const BackgroundMotion& background, const Bytes& lab) {
            const ColourView colours = frame_for(foreground.plate(), lab);
            without_gil([&] { foreground.follow(background, colours); });
          },
          "background"_a, "lab"_a)
      .def(
          "cut",
          [](Foreground& foreground, const Bytes& lab, const Array<float>& motion, float dynamic,
             const Array<bool>& excluded) {
            const ColourView colours = frame_for(foreground.plate(), lab);
            const FloatView odds = view_of(motion, "motion");
            const ByteView out = mask_view(excluded, "excluded");
            require_same_size(colours, odds, out);
            auto cut = without_gil([&] { return foreground.cut(colours, odds, dynamic, out); });
            return py::make_tuple(to_mask(std::move(cut.mask)),
                                  to_array(std::move(cut.probability)),
                                  to_array(std::move(cut.motion)));
          },
          "lab"_a, "motion"_a, "dynamic"_a, "excluded"_a);
}

void bind_spots(py::module_ module) {
  OptionsClass<SpotOptions>(module, "SpotOptions").field("deviations", &SpotOptions::deviations);
  module.def(
      "find_spots",
      [](const Plate& plate, const Bytes& lab, const Array<bool>& mask, const Array<bool>& ignored,
         const SpotOptions& options) {
        const ColourView colours = frame_for(plate, lab);
        const ByteView cut = mask_view(mask, "mask"), out = mask_view(ignored, "ignored");
        require_same_size(colours, cut, out);
        py::list spots;
        for (const auto& [box, background, contrast] :
             without_gil([&] { return find_spots(plate, colours, cut, out, options); })) {
          spots.append(py::make_tuple(to_box(box), background, contrast));
        }
        return spots;
      },
      "plate"_a, "lab"_a, "mask"_a, "ignored"_a, "options"_a);
}

}  // namespace

void bind_segmentation(py::module_ module) {
  bind_foreground(module);
  bind_spots(module);
}

}  // namespace vseg::bindings
