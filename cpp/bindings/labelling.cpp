#include <pybind11/stl.h>

#include "bindings/arrays.h"
#include "bindings/options.h"
#include "labelling/barrier.h"
#include "labelling/carry.h"
#include "labelling/graph_cut.h"
#include "labelling/regions.h"
#include "labelling/shadows.h"
#include "labelling/upsample.h"

namespace vseg::bindings {
namespace {

using namespace py::literals;
using Bytes = Array<std::uint8_t>;
using Floats = Array<float>;
using Labels = Array<std::int32_t>;

FlowView flow_view(const Floats& flow) {
  const FlowView view = view_of<2>(flow, "flow");
  if (view.height < 2 || view.width < 2) throw py::value_error("flow must be at least 2 x 2");
  return view;
}

template <class T>
Array<T> carry_array(const Array<T>& values, const Floats& flow) {
  const auto from = view_of(values, "values");
  const FlowView along = flow_view(flow);
  require_same_size(from, along);
  return to_array(without_gil([&] { return carry(from, along); }));
}

template <int Channels>
auto means_of(const Labels& labels, const Floats& values) {
  const auto regions = view_of(labels, "labels");
  const auto pixels = view_of<Channels>(values, "values");
  if (pixels.height != regions.height / 2 || pixels.width != regions.width / 2) {
    require_same_size(regions, pixels);
  }
  return without_gil([&] { return region_means(regions, pixels); });
}

void bind_regions(py::module_ module) {
  py::class_<Region>(module, "Region")
      .def_readonly("area", &Region::area)
      .def_property_readonly("box", [](const Region& region) { return to_box(region.box()); })
      .def_property_readonly("centroid", [](const Region& region) {
        return py::make_tuple(region.centre_x, region.centre_y);
      });
  module.def(
      "measure_regions",
      [](const Labels& labels) {
        const LabelView view = view_of(labels, "labels");
        return without_gil([&] { return measure_regions(view); });
      },
      "labels"_a);
  module.def(
      "connected_components",
      [](const Array<bool>& mask) {
        return to_array(connected_components(mask_view(mask, "mask")).labels);
      },
      "mask"_a);
  module.def(
      "count_overlaps",
      [](const Labels& first, const Labels& second) {
        const LabelView one = view_of(first, "first"), other = view_of(second, "second");
        require_same_size(one, other);
        return without_gil([&] { return count_overlaps(one, other); });
      },
      "first"_a, "second"_a);
  module.def(
      "region_means",
      [](const Labels& labels, const Floats& values) {
        return values.ndim() == 2 ? py::cast(means_of<1>(labels, values))
                                  : py::cast(means_of<2>(labels, values));
      },
      "labels"_a, "values"_a);
}

void bind_shadows(py::module_ module) {
  OptionsClass<ShadowOptions>(module, "ShadowOptions")
      .field("highest", &ShadowOptions::highest)
      .field("like_body", &ShadowOptions::like_body);
  module.def(
      "without_shadows",
      [](const Labels& labels, const Bytes& rgb, const ShadowOptions& options) {
        const LabelView objects = view_of(labels, "labels");
        const ColourView colours = view_of<3>(rgb, "rgb");
        require_same_size(objects, colours);
        return to_array(without_gil([&] { return without_shadows(objects, colours, options); }));
      },
      "labels"_a, "rgb"_a, "options"_a);
}

}  // namespace

void bind_labelling(py::module_ module) {
  bind_regions(module);
  bind_shadows(module);
  module.def("carry", &carry_array<float>, "field"_a, "flow"_a);
  module.def("carry_labels", &carry_array<std::int32_t>, "labels"_a, "flow"_a);
  module.def(
      "barrier_distance",
      [](const Bytes& lab, const Bytes& seeds) {
        const ColourView colours = view_of<3>(lab, "lab");
        const ByteView starts = view_of(seeds, "seeds");
        require_same_size(colours, starts);
        return to_array(without_gil([&] { return barrier_distance(colours, starts); }));
      },
      "lab"_a, "seeds"_a);
  module.def(
      "graph_cut",
      [](const Floats& log_odds, const Bytes& lab, float smoothness, bool quick) {
        const FloatView evidence = view_of(log_odds, "log_odds");
        const ColourView colours = view_of<3>(lab, "lab");
        require_same_size(evidence, colours);
        if (!(smoothness >= 0 && smoothness <= kLargestSmoothness)) {
          throw py::value_error("smoothness is out of range");
        }
        const auto cut = quick ? quick_graph_cut : graph_cut;
        return to_mask(without_gil([&] { return cut(evidence, colours, smoothness); }));
      },
      "log_odds"_a, "lab"_a, "smoothness"_a, "quick"_a = false);
  module.def(
      "upsample_labels",
      [](const Labels& labels, const Bytes& small, const Bytes& image) {
        const LabelView ids = view_of(labels, "labels");
        const ColourView guide = view_of<3>(small, "small"), full = view_of<3>(image, "image");
        require_same_size(ids, guide);
        Labels enlarged({full.height, full.width});
        const ImageView<std::int32_t> output{enlarged.mutable_data(), full.height, full.width};
        without_gil([&] { upsample_labels(ids, guide, full, output); });
        return enlarged;
      },
      "labels"_a, "small"_a, "image"_a);
}

}  // namespace vseg::bindings
