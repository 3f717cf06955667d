#include "bindings/arrays.h"
#include "image/area.h"
#include "image/lab.h"
#include "image/per_pixel.h"
#include "image/yuv.h"

namespace vseg::bindings {
namespace {

using PlaneArrays = std::array<Array<std::uint8_t>, 3>;

YuvPlanes planes_of(const PlaneArrays& arrays, int width) {
  const ByteView luma = view_of(arrays[0], "luma");
  const ByteView blue = view_of(arrays[1], "blue"), red = view_of(arrays[2], "red");
  require_same_size(blue, red);
  if (width < 2 || width % 2 || width > std::min(luma.width, 2 * blue.width) ||
      luma.height != 2 * blue.height) {
    throw py::value_error("the planes must be 4:2:0, with even sides");
  }
  return {luma, blue, red, width};
}

template <int Channels>
Array<float> part_reduced(const Array<std::uint8_t>& image, int height, int width, Rect part) {
  const auto view = view_of<Channels>(image, "image");
  if (part.left < 0 || part.top < 0 || part.right() > width || part.bottom() > height) {
    throw py::value_error("part must lie within the reduced image");
  }
  return to_array(without_gil([&] { return area_means(view, height, width, part); }));
}

}  // namespace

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
  module.def(
      "to_rgb",
      [](const PlaneArrays& arrays, int width,
         const std::tuple<double, double, bool, bool>& given) {
        const YuvPlanes planes = planes_of(arrays, width);
        const auto [red_share, blue_share, full_range, left_sited] = given;
        const YuvCoding coding{red_share, blue_share, full_range, left_sited};
        return to_array(without_gil([&] { return to_rgb(planes, coding); }));
      },
      "planes"_a, "width"_a, "coding"_a);
  module.def(
      "to_yuv",
      [](const Array<std::uint8_t>& rgb, const std::pair<double, double>& shares,
         const std::optional<PlaneArrays>& original) {
        const ColourView view = view_of<3>(rgb, "rgb");
        const YuvPlanes planes = original ? planes_of(*original, view.width) : YuvPlanes{};
        if (view.width % 2 || view.height % 2 || (original && planes.luma.height != view.height)) {
          throw py::value_error("rgb must have even sides, and those of the original");
        }
        return to_array(without_gil([&] {
          return to_yuv(view, shares.first, shares.second, original ? &planes : nullptr);
        }));
      },
      "rgb"_a, "shares"_a, "original"_a);
  module.def(
      "area_means",
      [](const Array<std::uint8_t>& image, const std::pair<int, int>& size, const Box& part) {
        const auto reduce = image.ndim() == 2 ? part_reduced<1> : part_reduced<3>;
        return reduce(image, size.second, size.first, filled_rect(part));
      },
      "image"_a, "size"_a, "part"_a);
}

}  // namespace vseg::bindings
