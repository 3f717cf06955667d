#include "engine/outline/outline.h"

#include "bindings/engine.h"
#include "bindings/options.h"
#include "engine/outline/parts.h"
#include "image/per_pixel.h"

namespace vseg::bindings {
namespace {

using namespace py::literals;
using Floats = Array<float>;

// Python sees the fields that switch a cue off.
void bind_options(py::module_ module) {
  OptionsClass<AppearanceOptions>(module, "AppearanceOptions")
      .field("key_weight", &AppearanceOptions::key_weight)
      .field("lasting_weight", &AppearanceOptions::lasting_weight)
      .field("recent_weight", &AppearanceOptions::recent_weight);
  OptionsClass<MotionOptions>(module, "MotionOptions")
      .field("speed_weight", &MotionOptions::speed_weight)
      .field("unexplained_weight", &MotionOptions::unexplained_weight)
      .field("uncovered", &MotionOptions::uncovered)
      .field("gain_weight", &MotionOptions::gain_weight)
      .field("layer_weight", &MotionOptions::layer_weight)
      .field("sway_tolerance", &MotionOptions::sway_tolerance);
  OptionsClass<ReferenceOptions>(module, "ReferenceOptions")
      .field("half_error", &ReferenceOptions::half_error);
  OptionsClass<OutlineOptions>(module, "OutlineOptions")
      .field("usual_weight", &OutlineOptions::usual_weight)
      .field("half_round_trip", &OutlineOptions::half_round_trip)
      .field("doubt", &OutlineOptions::doubt)
      .field("consensus", &OutlineOptions::consensus)
      .field("appearance", &OutlineOptions::appearance)
      .field("motion", &OutlineOptions::motion)
      .field("reference", &OutlineOptions::reference);
}

template <class T>
auto samples_of(const View& view, const ImageView<T>& values) {
  require_same_size(view.lab.view(), values);
  return values;
}

Array<float> consensus_of(const Bins& bins, const Floats& object, const Floats& background) {
  const FloatView in = view_of(object, "object"), out = view_of(background, "background");
  require_same_size(ByteView{nullptr, bins.height(), bins.width()}, in, out);
  return to_array(
      without_gil([&] { return consensus(bins, in, out, kLooksPrior, kStrongestLooks); }));
}

void bind_view(py::module_ module) {
  py::class_<View>(module, "View")
      .def(py::init([](const HeldMoment& moment, const Point& low, const Point& high, int samples) {
             if (!moment.before && !moment.after)
               throw py::value_error("the moment has no neighbour");
             return View(moment, Window::spanning(low, high, moment.working.size, samples), {0, 0});
           }),
           "moment"_a, "low"_a, "high"_a, "samples"_a)
      .def_property_readonly("lab", [](const View& view) { return to_array(view.lab); })
      .def_property_readonly("box", [](const View& view) { return to_box(view.window.pixels()); })
      .def(
          "cover",
          [](const View& view, const Array<bool>& mask) {
            return to_array(view.window.take(mask_view(mask, "mask")));
          },
          "mask"_a)
      .def(
          "take",
          [](const View& view, const Floats& values, const View& source) {
            const FloatView given = samples_of(source, view_of(values, "values"));
            return to_array(view.window.take_within(given, source.window));
          },
          "values"_a, "source"_a)
      .def(
          "enlarge",
          [](const View& view, const Array<bool>& mask, const HeldMoment& moment) {
            if ((view.window.corner + view.window.size > moment.working.size).any()) {
              throw py::value_error("the view is of another moment");
            }
            return to_mask(view.enlarge(samples_of(view, mask_view(mask, "mask")), moment.image));
          },
          "mask"_a, "moment"_a)
      .def(
          "texture_odds",
          [](const View& view, const Floats& object, const Floats& background) {
            return consensus_of(view.texture, object, background);
          },
          "object"_a, "background"_a)
      .def(
          "motion_odds",
          [](const View& view, const Floats& object, const Floats& background) {
            const Field in(samples_of(view, view_of(object, "object")));
            const Field out(samples_of(view, view_of(background, "background")));
            const Field none(in.height(), in.width());
            const MotionCues cues = Motion({}).cues(view, {in, out, complement(none), none});
            return to_array(per_pixel(std::plus<float>(), cues.log_odds, cues.gain));
          },
          "object"_a, "background"_a);
  module.def(
      "colour_odds",
      [](const Array<std::uint8_t>& lab, const Floats& object, const Floats& background,
         float place_bin) {
        const Bins colours = colour_bins(view_of<3>(lab, "lab"));
        return consensus_of(place_bin > 0 ? colours.with_place({}, place_bin) : colours, object,
                            background);
      },
      "lab"_a, "object"_a, "background"_a, "place_bin"_a = 0);
}

}  // namespace

void bind_outline(py::module_ module) {
  bind_options(module);
  bind_view(module);
  module.attr("WINDOW_SAMPLES") = kWindowSamples;
  py::class_<Outline, std::shared_ptr<Outline>>(module, "Outline")
      .def(py::init([](const HeldMoment& moment, const Box& box, const Array<bool>& mask,
                       const Extent& extent, int samples, const OutlineOptions& options,
                       bool is_key) {
             const auto boxed = boxed_mask(moment, box, mask);
             return without_gil([&] {
               return std::make_shared<Outline>(moment, boxed.first, boxed.second, extent, samples,
                                                is_key, options);
             });
           }),
           "moment"_a, "box"_a, "mask"_a, "extent"_a, "samples"_a, "options"_a, py::kw_only(),
           "is_key"_a)
      .def_property_readonly("confidence", &Outline::confidence)
      .def(
          "paint",
          [](const Outline& outline, Array<std::int32_t>& labels, std::int32_t label) {
            const LabelView view = view_of(labels, "labels");
            if ((outline.window().corner + outline.window().size > size_of(view)).any()) {
              throw py::value_error("labels must have the frame's size");
            }
            outline.paint({labels.mutable_data(), view.height, view.width}, label);
          },
          "labels"_a.noconvert(), "label"_a);
  module.def(
      "label_bodies",
      [](const Array<bool>& mask, const OutlineOptions& options) {
        return to_array(label_bodies(mask_view(mask, "mask"), options.parts));
      },
      "mask"_a, "options"_a);
  module.def(
      "expected_overlap",
      [](const Floats& log_odds, const Array<bool>& mask) {
        require_same_size(view_of(log_odds, "log_odds"), mask_view(mask, "mask"));
        return expected_overlap(view_of(log_odds, "log_odds"), mask_view(mask, "mask"));
      },
      "log_odds"_a, "mask"_a);
}

}  // namespace vseg::bindings
