#include "bindings/engine.h"

#include "bindings/options.h"
#include "engine/contest.h"
#include "image/per_pixel.h"
#include "image/runs.h"

namespace vseg::bindings {
namespace {

using namespace py::literals;
using Bytes = Array<std::uint8_t>;
using Labels = Array<std::int32_t>;
using Unlocked = py::call_guard<py::gil_scoped_release>;

std::unique_ptr<HeldMoment> hold_moment(const Bytes& image, const Bytes& lab,
                                        const py::object& before, const py::object& after) {
  KeptArrays kept{{image, lab}};
  const ColourView frame = view_of<3>(image, "image"), small = view_of<3>(lab, "lab");
  if (std::min(small.height, small.width) < 2) throw py::value_error("lab is too small");
  const auto neighbour = [&](const py::object& given) -> std::optional<Neighbour> {
    if (given.is_none()) return {};
    const auto flow = [&](const char* name) {
      const auto array = given.attr(name).cast<Array<float>>();
      kept.arrays.push_back(array);
      require_same_size(small, view_of<2>(array, name));
      return view_of<2>(array, name);
    };
    const auto other = given.attr("image").cast<Bytes>();
    kept.arrays.push_back(other);
    require_same_size(frame, view_of<3>(other, "image"));
    return Neighbour{view_of<3>(other, "image"), flow("flow"), flow("reverse"), flow("background"),
                     given.attr("noise").cast<float>()};
  };
  const auto earlier = neighbour(before), later = neighbour(after);
  return std::make_unique<HeldMoment>(std::move(kept), frame, small, earlier, later);
}

void bind_moment(py::module_ module) {
  py::class_<HeldMoment>(module, "Moment")
      .def(py::init(&hold_moment), "image"_a, "lab"_a, "before"_a, "after"_a)
      .def("camera_shift", &Moment::camera_shift, "point"_a);
}

template <class Class>
void bind_shape_and_movement(Class& bound) {
  def_value(bound, "low", &Shape::low);
  def_value(bound, "high", &Shape::high);
  def_value(bound, "area", &Shape::area);
  def_value(bound, "centre", &Shape::centre);
  def_value(bound, "spread", &Shape::spread);
  def_value(bound, "shift", &Movement::shift);
  def_value(bound, "velocity", &Movement::velocity);
}

py::tuple rounded_box(const Point& corner, const Point& size) {
  const Eigen::Array2i at = corner.rint().cast<int>(), sides = size.rint().cast<int>();
  return py::make_tuple(at.x(), at.y(), sides.x(), sides.y());
}

std::shared_ptr<Sighting> sighting_in(const Moment& moment, const Rect& box, ByteView mask) {
  if (area_of(mask) == 0) throw py::value_error("the mask is empty");
  return std::make_shared<Sighting>(Sighting::in_box(moment, box, mask));
}

void bind_sighting(py::module_ module) {
  py::class_<Sighting, std::shared_ptr<Sighting>> sighting(module, "Sighting");
  bind_shape_and_movement(sighting);
  def_value(sighting, "palette", &Sighting::palette);
  sighting
      .def(py::init([](const HeldMoment& moment, const Box& box, const Array<bool>& mask) {
             const auto [rect, view] = boxed_mask(moment, box, mask);
             return sighting_in(moment, rect, view);
           }),
           "moment"_a, "box"_a, "mask"_a)
      .def_static(
          "of_label",
          [](const HeldMoment& moment, const Labels& labels, int label, const Box& box) {
            const LabelView view = view_of(labels, "labels");
            require_same_size(view, moment.image);
            const Rect rect = rect_within(box, view.height, view.width);
            const LabelImage part = crop(view, rect);
            return sighting_in(moment, rect, pixels_of(part.view(), label));
          },
          "moment"_a, "labels"_a, "label"_a, "box"_a)
      .def_readonly("cropped", &Sighting::cropped)
      .def_property_readonly(
          "box", [](const Sighting& seen) { return rounded_box(seen.low, seen.high - seen.low); });
}

void bind_extent(py::module_ module) {
  py::class_<Extent> extent(module, "Extent");
  bind_shape_and_movement(extent);
  extent.def_readonly("visible", &Extent::visible)
      .def_readonly("frames_lost", &Extent::frames_lost)
      .def_property_readonly("radius", &Extent::radius)
      .def_property_readonly("box",
                             [](const Extent& own) {
                               const Point reach = 2 * own.spread.diagonal().array().sqrt();
                               return rounded_box(own.centre - reach, 2 * reach);
                             })
      .def(
          "deviations",
          [](const Extent& own, const Box& box) {
            return to_array(own.deviations(rect_within(box, INT_MAX, INT_MAX)));
          },
          "box"_a)
      .def("move", &Extent::move, "offset"_a)
      .def(
          "predict", [](Extent& own, const HeldMoment& moment) { own.predict(moment); },
          "moment"_a);
}

Track& outlined(Track& track) {
  if (!track.outline) throw py::value_error("the track has no outline");
  return track;
}

FloatView working_field(const Moment& moment, const std::optional<Array<float>>& field) {
  if (!field) return {};
  require_same_size(moment.lab, view_of(*field, "log_odds"));
  return view_of(*field, "log_odds");
}

void bind_track(py::module_ module) {
  using Odds = std::optional<Array<float>>;
  py::class_<Track> track(module, "Track");
  def_value(track, "palette", &Track::palette);
  track.def(py::init<int, const std::shared_ptr<Sighting>&>(), "label"_a, "seen"_a.none(false))
      .def_readonly("label", &Track::label)
      .def_readonly("extent", &Track::extent)
      .def_readonly("last", &Track::last)
      .def_readonly("frames", &Track::frames)
      .def_readonly("unseen", &Track::unseen)
      .def_readwrite("outline", &Track::outline)
      .def("learn", &Track::learn, "seen"_a, "placed"_a)
      .def("reshape", &Track::reshape, "seen"_a.none(false))
      .def(
          "cut",
          [](Track& own, const HeldMoment& moment, const Odds& prior, const Odds& appearance) {
            if (!moment.before) throw py::value_error("the moment needs a frame before it");
            const FloatView added = working_field(moment, prior);
            const FloatView looks = working_field(moment, appearance);
            without_gil([&] { outlined(own).outline->cut(moment, own.extent, added, looks); });
          },
          "moment"_a, "prior"_a, "appearance"_a)
      .def(
          "learn_from_outline",
          [](Track& own, const HeldMoment& moment, bool placed) {
            outlined(own).learn_from_outline(moment, placed);
          },
          "moment"_a, "placed"_a, Unlocked());
  module.def(
      "redetect", [](const HeldMoment& moment, const Tracks& tracks) { redetect(moment, tracks); },
      "moment"_a, "tracks"_a, Unlocked());
}

void bind_contest(py::module_ module) {
  OptionsClass<ContestOptions>(module, "ContestOptions")
      .field("stray_chance", &ContestOptions::stray_chance)
      .field("colour_weight", &ContestOptions::colour_weight)
      .field("velocity_weight", &ContestOptions::velocity_weight)
      .field("edge_slope", &ContestOptions::edge_slope)
      .field("growth_weight", &ContestOptions::growth_weight)
      .field("rescaling", &ContestOptions::rescaling);
  module.def(
      "share_out",
      [](const HeldMoment& moment, const Box& box, const Array<bool>& pixels,
         const Tracks& residents, const Tracks& others, const Labels& carried,
         const ContestOptions& options) {
        const auto boxed = boxed_mask(moment, box, pixels);
        const LabelView last = view_of(carried, "carried");
        require_same_size(moment.image, moment.lab, last);
        if (residents.empty() && others.empty()) throw py::value_error("there are no tracks");
        return to_array(without_gil([&] {
          return share_out(moment, boxed.first, boxed.second, residents, others, last, options);
        }));
      },
      "moment"_a, "box"_a, "pixels"_a, "residents"_a, "others"_a, "carried"_a, "options"_a);
  module.def(
      "settle",
      [](const Tracks& tracks) {
        for (Track* track : tracks) outlined(*track);
        settle(tracks);
      },
      "outlined"_a, Unlocked());
}

}  // namespace

void bind_outline(py::module_ module);

void bind_engine(py::module_ module) {
  bind_moment(module);
  bind_sighting(module);
  bind_extent(module);
  bind_outline(module);
  bind_track(module);
  bind_contest(module);
}

}  // namespace vseg::bindings
