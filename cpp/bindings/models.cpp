#include <pybind11/stl.h>

#include <optional>

#include "bindings/arrays.h"
#include "models/background.h"
#include "models/features.h"
#include "models/histogram.h"
#include "models/objects.h"
#include "models/regions.h"
#include "models/sampling.h"

namespace vseg::bindings {
namespace {

using namespace models;
using namespace py::literals;

Planes planes_of(const Array<float>& array, int count) {
  if (array.ndim() != 3 || array.shape(0) != count || array.size() == 0) {
    throw py::value_error("features must be " + std::to_string(count) + " non-empty planes");
  }
  return {array.data(), count, int(array.shape(1)), int(array.shape(2))};
}

py::dict to_dict(Evidence evidence) {
  py::dict fields;
  for (auto& [id, log_odds] : evidence) fields[py::int_(id)] = to_array(std::move(log_odds));
  return fields;
}

void bind_features(py::module_& module) {
  py::enum_<ColourSpace>(module, "ColourSpace")
      .value("rgb", ColourSpace::kRgb)
      .value("yuv", ColourSpace::kYuv)
      .value("xyi", ColourSpace::kXyi)
      .value("lab", ColourSpace::kLab);
  module.def(
      "colour_features",
      [](const Array<std::uint8_t>& rgb, ColourSpace space) {
        const ColourView view = view_of<3>(rgb, "rgb");
        return to_array(without_gil([&] { return colour_features(view, space); }));
      },
      "rgb"_a, "space"_a);
  module.def(
      "texture_features",
      [](const Array<std::uint8_t>& rgb) {
        const ColourView view = view_of<3>(rgb, "rgb");
        return to_array(without_gil([&] { return texture_features(view); }));
      },
      "rgb"_a);
  module.def(
      "flow_confidence",
      [](const Array<std::uint8_t>& rgb) {
        const ColourView view = view_of<3>(rgb, "rgb");
        return to_array(without_gil([&] { return flow_confidence(view); }));
      },
      "rgb"_a);
}

void bind_objects(py::module_& module) {
  using Kind = DensityOptions::Kind;
  py::class_<Factor>(module, "Factor")
      .def_static("gaussian", [](int count) { return Factor{count, {Kind::kGaussian, 0, 0}}; })
      .def_static("mixture",
                  [](int count, int most) { return Factor{count, {Kind::kMixture, most, 0}}; })
      .def_static("kernel", [](int count, float bandwidth) {
        return Factor{count, {Kind::kKernel, 0, bandwidth}};
      });
  module.def(
      "object_evidence",
      [](const Array<float>& before, const Array<std::int32_t>& labels, const Array<float>& after,
         const std::optional<Array<float>>& scales, const std::vector<Factor>& factors) {
        int count = 0;
        for (const Factor& factor : factors) count += factor.count;
        const Planes old = planes_of(before, count), now = planes_of(after, count);
        const Planes weights =
            scales ? planes_of(*scales, count) : Planes{nullptr, 0, now.height, now.width};
        const LabelView ids = view_of(labels, "labels");
        require_same_size(old, ids, now, weights);
        return to_dict(
            without_gil([&] { return object_evidence(old, ids, now, weights, factors); }));
      },
      "before"_a, "labels"_a, "after"_a, "scales"_a, "factors"_a);
}

void bind_regions(py::module_& module) {
  py::enum_<Prediction>(module, "Prediction")
      .value("copy", Prediction::kCopy)
      .value("affine", Prediction::kAffine)
      .value("kalman", Prediction::kKalman)
      .value("interacting", Prediction::kInteracting);
  py::class_<RegionStatistics>(module, "RegionStatistics")
      .def_readonly("regions", &RegionStatistics::regions)
      .def_readonly("innovated", &RegionStatistics::innovated)
      .def_readonly("terminated", &RegionStatistics::terminated)
      .def_readonly("reconstruction_error", &RegionStatistics::reconstruction_error);
  py::class_<RegionModel>(module, "RegionModel")
      .def(py::init([](Prediction prediction, bool by_object, float memory, float gate,
                       float spread, int min_area, int first_free_id) {
             return std::make_unique<RegionModel>(RegionOptions{prediction, by_object, memory, gate,
                                                                spread, min_area, first_free_id});
           }),
           py::kw_only(), "prediction"_a, "by_object"_a, "memory"_a, "gate"_a, "spread"_a,
           "min_area"_a, "first_free_id"_a)
      .def(
          "advance",
          [](RegionModel& model, const Array<float>& before, const Array<std::int32_t>& labels,
             const Array<float>& after, const Array<float>& flow) {
            const Planes old = planes_of(before, RegionModel::kFeatures),
                         now = planes_of(after, RegionModel::kFeatures);
            const LabelView ids = view_of(labels, "labels");
            const FlowView motion = view_of<2>(flow, "flow");
            require_same_size(old, ids, now, motion);
            if (!model.accepts(ids.height, ids.width))
              throw py::value_error("the frames changed size");
            return to_dict(without_gil([&] { return model.advance(old, ids, now, motion); }));
          },
          "before"_a, "labels"_a, "after"_a, "flow"_a)
      .def("statistics", &RegionModel::statistics);
}

// One or more images of one size, at least 2 x 2.
template <int Channels>
auto views_of(const std::vector<Array<float>>& arrays, const char* name) {
  std::vector<ImageView<const float, Channels>> views;
  for (const auto& array : arrays) {
    views.push_back(view_of<Channels>(array, name));
    require_same_size(views.front(), views.back());
  }
  if (views.empty() || std::min(views.front().height, views.front().width) < 2) {
    throw py::value_error(std::string(name) + " must be one or more images of at least 2 x 2");
  }
  return views;
}

py::list to_list(std::vector<Image<float>> images) {
  py::list arrays;
  for (auto& image : images) arrays.append(to_array(std::move(image)));
  return arrays;
}

void bind_sampling(py::module_& module) {
  using Pair = std::array<float, 2>;
  module.def(
      "resample_flow",
      [](const Array<float>& flow, Pair start, Pair scale, std::pair<int, int> shape) {
        const FlowView view = view_of<2>(flow, "flow");
        if (!(scale[0] > 0 && scale[1] > 0) || std::min(shape.first, shape.second) < 1) {
          throw py::value_error("scale and shape must be positive");
        }
        return to_array(without_gil(
            [&] { return resample_flow(view, {start, scale}, shape.first, shape.second); }));
      },
      "flow"_a, "start"_a, "scale"_a, "shape"_a);
  module.def(
      "pull",
      [](const std::vector<Array<float>>& fields, Pair start, Pair scale,
         const Array<float>& flow) {
        const auto views = views_of<1>(fields, "fields");
        const FlowView along = view_of<2>(flow, "flow");
        return to_list(without_gil([&] { return pull(views, {start, scale}, along); }));
      },
      "fields"_a, "start"_a, "scale"_a, "flow"_a);
  module.def(
      "mismatches",
      [](const Array<std::uint8_t>& lab, const Array<std::uint8_t>& other, Pair shift,
         const std::vector<Array<float>>& flows) {
        const ColourView here = view_of<3>(lab, "lab"), there = view_of<3>(other, "other");
        const auto views = views_of<2>(flows, "flows");
        require_same_size(here, there, views.front());
        return to_list(without_gil([&] { return mismatches(here, there, shift, views); }));
      },
      "lab"_a, "other"_a, "shift"_a, "flows"_a);
}

JointHistogram::Bins bins_of(const Array<std::uint16_t>& array) {
  const JointHistogram::Bins bins = view_of(array, "bins");
  if (bins.height % JointHistogram::kShifts) throw py::value_error("bins must come from locate");
  return bins;
}

void bind_histogram(py::module_& module) {
  py::class_<JointHistogram>(module, "JointHistogram")
      .def(py::init<std::vector<float>>(), "bin_widths"_a)
      .def(
          "locate",
          [](const JointHistogram& histogram, const std::vector<Array<float>>& features) {
            if (int(features.size()) != histogram.feature_count()) {
              throw py::value_error("there must be one feature for each bin width");
            }
            const auto views = views_of<1>(features, "features");
            return to_array(without_gil([&] { return histogram.locate(views); }));
          },
          "features"_a)
      .def(
          "learn",
          [](JointHistogram& histogram, const Array<std::uint16_t>& located,
             const Array<float>& object, const Array<float>& background, float keep) {
            const JointHistogram::Bins bins = bins_of(located);
            const FloatView in = view_of(object, "object"), out = view_of(background, "background");
            require_same_size(ByteView{nullptr, bins.height / JointHistogram::kShifts, bins.width},
                              in, out);
            without_gil([&] { histogram.learn(bins, in, out, keep); });
          },
          "bins"_a, "object"_a, "background"_a, "keep"_a = 1)
      .def(
          "log_odds",
          [](const JointHistogram& histogram, const Array<std::uint16_t>& located, float prior,
             float limit) {
            const JointHistogram::Bins bins = bins_of(located);
            return to_array(without_gil([&] { return histogram.log_odds(bins, prior, limit); }));
          },
          "bins"_a, "prior"_a, "limit"_a);
}

void bind_background(py::module_& module) {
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

}  // namespace

void bind_models(py::module_ module) {
  bind_background(module);
  bind_features(module);
  bind_histogram(module);
  bind_objects(module);
  bind_regions(module);
  bind_sampling(module);
}

}  // namespace vseg::bindings
