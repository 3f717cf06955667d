#include <pybind11/eigen.h>

#include "bindings/arrays.h"
#include "rendering/matching.h"
#include "rendering/matting.h"
#include "rendering/painting.h"
#include "rendering/patching.h"

namespace vseg::bindings {
namespace {

using namespace py::literals;

// Bind its argument with `noconvert`, or the changes would go to a copy.
Canvas canvas_of(Array<std::uint8_t>& image) {
  const ColourView view = view_of<3>(image, "image");
  return {image.mutable_data(), view.height, view.width};
}

Rect cells_of(const Box& box, int side) {
  if (std::min(box[0], box[1]) < 0 || side < 1) {
    throw py::value_error("cells must have a size, and start within the image");
  }
  return filled_rect(box);
}

}  // namespace

void bind_rendering(py::module_ module) {
  module.def(
      "grown",
      [](const Array<bool>& mask, float margin, float feather) {
        const ByteView view = mask_view(mask, "mask");
        return to_array(without_gil([&] { return grown(view, margin, feather); }));
      },
      "mask"_a, "margin"_a, "feather"_a);
  module.def(
      "blend",
      [](Array<std::uint8_t>& image, const Array<std::uint8_t>& over, const Array<float>& opacity,
         int left, int top) {
        const Canvas canvas = canvas_of(image);
        const ColourView colours = view_of<3>(over, "over");
        const FloatView shares = view_of(opacity, "opacity");
        require_same_size(colours, shares);
        if (left < 0 || top < 0 || left > canvas.width - colours.width ||
            top > canvas.height - colours.height) {
          throw py::value_error("over must lie within the image");
        }
        without_gil([&] { blend(canvas, left, top, colours, shares); });
      },
      "image"_a.noconvert(), "over"_a, "opacity"_a, "left"_a = 0, "top"_a = 0);
  module.def(
      "cell_means",
      [](const Array<std::uint8_t>& image, const Box& box, int side) {
        const ColourView view = view_of<3>(image, "image");
        const Rect cells = cells_of(box, side);
        return to_array(without_gil([&] { return cell_means(view, cells, side); }));
      },
      "image"_a, "cells"_a, "side"_a);
  module.def(
      "enlarged",
      [](const Array<std::uint8_t>& cells, int side, const Box& box) {
        const ColourView view = view_of<3>(cells, "cells");
        const Rect part = cells_of(box, side);
        return to_array(without_gil([&] { return enlarged(view, side, part); }));
      },
      "cells"_a, "side"_a, "part"_a);
  module.def(
      "mismatch",
      [](const Array<float>& region, const Array<float>& colours, const Array<float>& weights,
         const Box& box) {
        const auto searched = view_of<3>(region, "region"), own = view_of<3>(colours, "colours");
        const FloatView shares = view_of(weights, "weights");
        require_same_size(own, shares);
        const Rect places = filled_rect(box);
        Mismatch found = without_gil([&] { return mismatch(searched, own, shares, places); });
        return py::make_tuple(to_array(std::move(found.error)), to_array(std::move(found.share)));
      },
      "region"_a, "colours"_a, "weights"_a, "places"_a);
  module.def(
      "patch",
      [](Array<std::uint8_t>& image, Array<bool>& missing, const Array<std::uint8_t>& picture,
         const Array<std::uint8_t>& known, const Array<float>& flow, const Eigen::Matrix3d& to_flow,
         const Eigen::Matrix3d& to_picture, const Eigen::Array3d& light) {
        const Canvas canvas = canvas_of(image);
        const ColourView colours = view_of<3>(picture, "picture");
        const ByteView shown = view_of(known, "known");
        require_same_size(canvas, view_of(missing, "missing"));
        require_same_size(colours, shown);
        const ImageView<std::uint8_t> hole{reinterpret_cast<std::uint8_t*>(missing.mutable_data()),
                                           canvas.height, canvas.width};
        const Alignment alignment{view_of<2>(flow, "flow"), to_flow.cast<float>(),
                                  to_picture.cast<float>(), light.cast<float>()};
        without_gil([&] { patch(canvas, hole, colours, shown, alignment); });
      },
      "image"_a.noconvert(), "missing"_a.noconvert(), "picture"_a, "known"_a, "flow"_a, "to_flow"_a,
      "to_picture"_a, "light"_a);
  module.def(
      "unmix_edge",
      [](Array<std::uint8_t>& image, const Array<bool>& mask, const Array<bool>& edge, int band) {
        const Canvas canvas = canvas_of(image);
        const ByteView inside = mask_view(mask, "mask"), unsure = mask_view(edge, "edge");
        require_same_size(canvas, inside, unsure);
        if (band < 1) throw py::value_error("band must be positive");
        return to_array(without_gil([&] { return unmix_edge(canvas, inside, unsure, band); }));
      },
      "image"_a.noconvert(), "mask"_a, "edge"_a, "band"_a);
}

}  // namespace vseg::bindings
