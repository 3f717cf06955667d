#include <pybind11/stl.h>

#include <optional>

#include "bindings/arrays.h"
#include "thirde/features.h"
#include "thirde/objects.h"
#include "thirde/regions.h"

namespace vseg::bindings {
namespace {

using namespace py::literals;

thirde::Planes planes_of(const Array<float>& array, int count) {
  if (array.ndim() != 3 || array.shape(0) != count || array.size() == 0) {
    throw py::value_error("features must be " + std::to_string(count) + " non-empty planes");
  }
  return {array.data(), count, int(array.shape(1)), int(array.shape(2))};
}

py::dict to_dict(thirde::Evidence evidence) {
  py::dict fields;
  for (auto& [id, log_odds] : evidence) fields[py::int_(id)] = to_array(std::move(log_odds));
  return fields;
}

void bind_pixel_features(py::module_& module) {
  py::enum_<thirde::ColourSpace>(module, "ColourSpace")
      .value("rgb", thirde::ColourSpace::kRgb)
      .value("yuv", thirde::ColourSpace::kYuv)
      .value("xyi", thirde::ColourSpace::kXyi)
      .value("lab", thirde::ColourSpace::kLab);
  module.def(
      "colour_features",
      [](const Array<std::uint8_t>& rgb, thirde::ColourSpace space) {
        const ColourView view = view_of<3>(rgb, "rgb");
        return to_array(without_gil([&] { return thirde::colour_features(view, space); }));
      },
      "rgb"_a, "space"_a);
  module.def(
      "texture_features",
      [](const Array<std::uint8_t>& rgb) {
        const ColourView view = view_of<3>(rgb, "rgb");
        return to_array(without_gil([&] { return thirde::texture_features(view); }));
      },
      "rgb"_a);
  module.def(
      "flow_confidence",
      [](const Array<std::uint8_t>& rgb) {
        const ColourView view = view_of<3>(rgb, "rgb");
        return to_array(without_gil([&] { return thirde::flow_confidence(view); }));
      },
      "rgb"_a);
}

void bind_objects(py::module_& module) {
  using Kind = thirde::DensityOptions::Kind;
  py::class_<thirde::Factor>(module, "Factor")
      .def_static("gaussian",
                  [](int count) { return thirde::Factor{count, {Kind::kGaussian, 0, 0}}; })
      .def_static(
          "mixture",
          [](int count, int most) { return thirde::Factor{count, {Kind::kMixture, most, 0}}; })
      .def_static("kernel", [](int count, float bandwidth) {
        return thirde::Factor{count, {Kind::kKernel, 0, bandwidth}};
      });
  module.def(
      "object_evidence",
      [](const Array<float>& before, const Array<std::int32_t>& labels, const Array<float>& after,
         const std::optional<Array<float>>& scales, const std::vector<thirde::Factor>& factors) {
        int count = 0;
        for (const thirde::Factor& factor : factors) count += factor.count;
        const thirde::Planes old = planes_of(before, count), now = planes_of(after, count);
        const thirde::Planes weights =
            scales ? planes_of(*scales, count) : thirde::Planes{nullptr, 0, now.height, now.width};
        const LabelView ids = view_of(labels, "labels");
        require_same_size(old, ids, now, weights);
        return to_dict(
            without_gil([&] { return thirde::object_evidence(old, ids, now, weights, factors); }));
      },
      "before"_a, "labels"_a, "after"_a, "scales"_a, "factors"_a);
}

void bind_region_model(py::module_& module) {
  py::enum_<thirde::Prediction>(module, "Prediction")
      .value("copy", thirde::Prediction::kCopy)
      .value("affine", thirde::Prediction::kAffine)
      .value("kalman", thirde::Prediction::kKalman)
      .value("interacting", thirde::Prediction::kInteracting);
  py::class_<thirde::RegionStatistics>(module, "RegionStatistics")
      .def_readonly("regions", &thirde::RegionStatistics::regions)
      .def_readonly("innovated", &thirde::RegionStatistics::innovated)
      .def_readonly("terminated", &thirde::RegionStatistics::terminated)
      .def_readonly("reconstruction_error", &thirde::RegionStatistics::reconstruction_error);
  py::class_<thirde::RegionModel>(module, "RegionModel")
      .def(py::init([](thirde::Prediction prediction, bool by_object, float memory, float gate,
                       float spread, int min_area, int first_free_id) {
             return std::make_unique<thirde::RegionModel>(thirde::RegionOptions{
                 prediction, by_object, memory, gate, spread, min_area, first_free_id});
           }),
           py::kw_only(), "prediction"_a, "by_object"_a, "memory"_a, "gate"_a, "spread"_a,
           "min_area"_a, "first_free_id"_a)
      .def(
          "advance",
          [](thirde::RegionModel& model, const Array<float>& before,
             const Array<std::int32_t>& labels, const Array<float>& after,
             const Array<float>& flow) {
            const thirde::Planes old = planes_of(before, thirde::RegionModel::kFeatures),
                                 now = planes_of(after, thirde::RegionModel::kFeatures);
            const LabelView ids = view_of(labels, "labels");
            const FlowView motion = view_of<2>(flow, "flow");
            require_same_size(old, ids, now, motion);
            if (!model.accepts(ids.height, ids.width))
              throw py::value_error("the frames changed size");
            return to_dict(without_gil([&] { return model.advance(old, ids, now, motion); }));
          },
          "before"_a, "labels"_a, "after"_a, "flow"_a)
      .def("statistics", &thirde::RegionModel::statistics);
}

}  // namespace

void bind_thirde(py::module_ module) {
  bind_pixel_features(module);
  bind_objects(module);
  bind_region_model(module);
}

}  // namespace vseg::bindings
