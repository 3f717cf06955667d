#include <pybind11/stl.h>

#include "bindings/arrays.h"
#include "features/histogram.h"
#include "features/sampling.h"

namespace vseg::bindings {
namespace {

using namespace py::literals;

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
      "spread_flow",
      [](const Array<float>& flow, const Array<float>& weights, int cell) {
        const FlowView view = view_of<2>(flow, "flow");
        const FloatView shares = view_of(weights, "weights");
        require_same_size(view, shares);
        if (cell < 1) throw py::value_error("cell must be positive");
        return to_array(without_gil([&] { return spread_flow(view, shares, cell); }));
      },
      "flow"_a, "weights"_a, "cell"_a);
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
      .def(py::init<std::vector<float>, int>(), "bin_widths"_a, "samples"_a = 1 << 15)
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

}  // namespace

void bind_features(py::module_ module) {
  bind_histogram(module);
  bind_sampling(module);
}

}  // namespace vseg::bindings
