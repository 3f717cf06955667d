#include <cmath>

#include "bindings/points.h"
#include "recognition/descriptors.h"
#include "recognition/feature_index.h"
#include "recognition/sparse_codes.h"

namespace vseg::bindings {
namespace {

using namespace py::literals;
using Floats = Array<float>;
using Integers = Array<std::int32_t>;

// Products of features no larger than this stay finite, which the index's ordering relies on.
constexpr float kLargestValue = 1e6f;

template <class T>
ImageView<const T> rows_of(const Array<T>& array, int length, const char* name) {
  if (array.ndim() != 2 || array.shape(1) != length) {
    throw py::value_error(std::string(name) + " must be (N, " + std::to_string(length) + ")");
  }
  return {array.data(), int(array.shape(0)), length};
}

FloatView features_of(const Floats& array, const char* name) {
  const FloatView features = rows_of(array, kFeatureLength, name);
  const auto in_range = [](float value) { return std::abs(value) <= kLargestValue; };
  if (!std::all_of(features.begin(), features.end(), in_range)) {
    throw py::value_error(std::string(name) + " must be finite");
  }
  return features;
}

void bind_index(py::module_ module) {
  py::class_<FeatureIndex>(module, "FeatureIndex")
      .def(py::init([](const Floats& features, const Integers& labels) {
             const FloatView rows = features_of(features, "features");
             const auto owners = to_vector(labels, rows.height, "labels");
             return without_gil([&] { return FeatureIndex(rows, owners); });
           }),
           "features"_a, "labels"_a)
      .def(
          "nearest",
          [](const FeatureIndex& index, const Floats& queries, int count, int leaves) {
            const FloatView rows = features_of(queries, "queries");
            if (count < 1 || leaves < 1) throw py::value_error("counts must be positive");
            auto found = without_gil([&] { return index.nearest(rows, count, leaves); });
            return py::make_tuple(to_array(std::move(found.rows)),
                                  to_array(std::move(found.distances)));
          },
          "queries"_a, "count"_a, "leaves"_a);
}

}  // namespace

void bind_recognition(py::module_ module) {
  module.attr("DESCRIPTOR_LENGTH") = kDescriptorLength;
  module.attr("FEATURE_LENGTH") = kFeatureLength;
  bind_index(module);
  module.def(
      "describe",
      [](const Array<std::uint8_t>& lab, const Integers& points) {
        const ColourView image = view_of<3>(lab, "lab");
        const auto places = rows_of(points, 2, "points");
        return to_array(without_gil([&] { return describe(image, places); }));
      },
      "lab"_a, "points"_a);
  module.def(
      "project",
      [](const Floats& descriptors, const Floats& basis) {
        const FloatView axes = features_of(basis, "basis");
        const FloatView rows = rows_of(descriptors, axes.height, "descriptors");
        return to_array(without_gil([&] { return project(rows, axes); }));
      },
      "descriptors"_a, "basis"_a);
  module.def(
      "sparse_codes",
      [](const Floats& features, const Floats& atoms, int used) {
        const FloatView rows = features_of(features, "features");
        const FloatView dictionary = features_of(atoms, "atoms");
        if (used < 1 || used > std::min(kMostAtomsInCode, dictionary.height)) {
          throw py::value_error("used is out of range");
        }
        return to_array(without_gil([&] { return sparse_codes(rows, dictionary, used); }));
      },
      "features"_a, "atoms"_a, "used"_a);
}

}  // namespace vseg::bindings
