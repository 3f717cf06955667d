#include <pybind11/stl.h>

#include "bindings/options.h"
#include "bindings/points.h"
#include "flow/inverse_search.h"
#include "flow/strips.h"
#include "motion/background_tracker.h"
#include "motion/motion_odds.h"
#include "motion/plate.h"
#include "motion/shots.h"
#include "motion/surface_fit.h"

namespace vseg::bindings {
namespace {

using namespace py::literals;
using Bytes = Array<std::uint8_t>;
using Floats = Array<float>;

template <int Channels = 1>
auto frame_view(const Bytes& image, const char* name) {
  const auto view = view_of<Channels>(image, name);
  if (std::min(view.height, view.width) < kShortestSide) {
    throw py::value_error(std::string(name) + " is too small");
  }
  return view;
}

// A property that shows one of the owner's images to NumPy, and keeps the owner alive.
template <class Owner, int Channels>
auto shown(Image<float, Channels> Owner::* member) {
  return [member](const py::object& self) {
    const auto view = (self.cast<const Owner&>().*member).view();
    std::vector<py::ssize_t> shape{view.height, view.width};
    if (Channels > 1) shape.push_back(Channels);
    return Floats(shape, view.data, self);
  };
}

// Python sees the fields that it sets, or that switch a rule off.
void bind_motion_options(py::module_ module) {
  OptionsClass<CameraOptions>(module, "CameraOptions")
      .field("flow_error", &CameraOptions::flow_error)
      .field("flat_votes", &CameraOptions::flat_votes)
      .field("precision_weight", &CameraOptions::precision_weight)
      .field("parallax_ratio", &CameraOptions::parallax_ratio)
      .field("advance_speed", &CameraOptions::advance_speed)
      .field("mild_parallax", &CameraOptions::mild_parallax);
  OptionsClass<CueOptions>(module, "CueOptions")
      .field("sensitivity", &CueOptions::sensitivity)
      .field("nearby_share", &CueOptions::nearby_share)
      .field("steadiness_weight", &CueOptions::steadiness_weight)
      .field("fade", &CueOptions::fade);
  OptionsClass<OddsOptions>(module, "OddsOptions")
      .field("gain_weight", &OddsOptions::gain_weight)
      .field("consistency_weight", &OddsOptions::consistency_weight)
      .field("barrier_weight", &OddsOptions::barrier_weight)
      .field("enclosure_waiver", &OddsOptions::enclosure_waiver)
      .field("enclosure_weight", &OddsOptions::enclosure_weight)
      .field("restless_weight", &OddsOptions::restless_weight)
      .field("dynamic_consistency", &OddsOptions::dynamic_consistency)
      .field("rarity_weight", &OddsOptions::rarity_weight);
  OptionsClass<PlateOptions>(module, "PlateOptions")
      .field("travel_speed", &PlateOptions::travel_speed)
      .field("full_contrast", &PlateOptions::full_contrast)
      .field("relit_ratio", &PlateOptions::relit_ratio)
      .field("ghost_contrast", &PlateOptions::ghost_contrast);
}

void bind_flow(py::module_ module) {
  module.attr("PATCH_STRIDE") = kPatchStride;
  module.def(
      "dense_flow",
      [](const Bytes& first, const Bytes& second, int stride) {
        const ByteView from = view_of(first, "first"), to = view_of(second, "second");
        require_same_size(from, to);
        if (std::min(from.height, from.width) < kPatchSide) throw py::value_error("too small");
        if (stride < 1 || stride > kPatchSide) throw py::value_error("stride is out of range");
        return to_array(without_gil([&] { return dense_flow(from, to, stride); }));
      },
      "first"_a, "second"_a, "stride"_a = kPatchStride);
}

void bind_background(py::module_ module) {
  py::class_<BackgroundMotion>(module, "BackgroundMotion")
      .def_readonly("speed", &BackgroundMotion::speed)
      .def_property_readonly("parallax_is_certain",
                             [](const BackgroundMotion& motion) { return motion.parallax.certain; })
      .def(
          "moved",
          [](const BackgroundMotion& motion, std::pair<float, float> point) {
            const float x = motion.frame.x(point.first), y = motion.frame.y(point.second);
            return std::pair{point.first + motion.forward.dx(x, y),
                             point.second + motion.forward.dy(x, y)};
          },
          "point"_a)
      .def(
          "flow",
          [](const BackgroundMotion& motion, bool forward) {
            const int height = 2 * motion.frame.centre_y, width = 2 * motion.frame.centre_x;
            return to_array(
                surface_flow(forward ? motion.forward : motion.backward, height, width));
          },
          py::kw_only(), "forward"_a);

  module.def(
      "fit_background",
      [](const Bytes& grey, const Floats& flow, const Floats& reverse, const Bytes& objects) {
        const ByteView image = frame_view(grey, "grey"), covered = view_of(objects, "objects");
        const FlowView there = view_of<2>(flow, "flow"), back = view_of<2>(reverse, "reverse");
        require_same_size(image, covered, there, back);
        auto fit = without_gil([&] { return fit_background(image, there, back, covered); });
        return py::make_tuple(to_array(std::move(fit.flow)), fit.noise);
      },
      "grey"_a, "flow"_a, "reverse"_a, "objects"_a);

  py::class_<BackgroundTracker>(module, "BackgroundTracker")
      .def(py::init([](const Bytes& grey, int most_groups, const CameraOptions& options) {
             return BackgroundTracker(frame_view(grey, "grey"), most_groups, options);
           }),
           "grey"_a, "most_groups"_a, "options"_a)
      .def(
          "advance",
          [](BackgroundTracker& tracker, const Bytes& grey, const Floats& forward,
             const Floats& backward, const Bytes& ignored) {
            const ByteView image = view_of(grey, "grey"), mask = view_of(ignored, "ignored");
            const FlowView there = view_of<2>(forward, "forward");
            const FlowView back = view_of<2>(backward, "backward");
            require_same_size(ByteView{nullptr, tracker.height(), tracker.width()}, image, there,
                              back, mask);
            return without_gil([&] { return tracker.advance(image, there, back, mask); });
          },
          "grey"_a, "forward"_a, "backward"_a, "ignored"_a)
      .def_property_readonly("tracks", &BackgroundTracker::tracks)
      .def_property_readonly("grouper", &BackgroundTracker::grouper);
}

void bind_shots(py::module_ module) {
  OptionsClass<ShotOptions>(module, "ShotOptions")
      .field("dissolve_share", &ShotOptions::dissolve_share);
  py::class_<ShotBoundaryDetector>(module, "ShotBoundaryDetector")
      .def(py::init<const ShotOptions&>(), "options"_a)
      .def(
          "starts_shot",
          [](ShotBoundaryDetector& detector, const Bytes& lab, const Bytes& grey,
             const std::optional<std::pair<Floats, Floats>>& flows) {
            const ColourView colours = frame_view<3>(lab, "lab");
            const ByteView levels = view_of(grey, "grey");
            require_same_size(colours, levels);
            std::optional<ShotBoundaryDetector::Link> link;
            if (flows) {
              link = {view_of<2>(flows->first, "forward"), view_of<2>(flows->second, "backward")};
              require_same_size(colours, link->forward, link->backward);
            }
            return without_gil([&] { return detector.starts_shot(colours, levels, link); });
          },
          "lab"_a, "grey"_a, "link"_a);
  module.def(
      "is_blank", [](const Bytes& grey) { return is_blank(frame_view(grey, "grey")); }, "grey"_a);
}

void bind_comparison(py::module_ module) {
  py::class_<Comparison>(module, "Comparison")
      .def_property_readonly("changed",
                             [](const Comparison& seen) { return to_mask(seen.changed); })
      .def_readonly("unlinked", &Comparison::unlinked)
      .def_readonly("fastest", &Comparison::fastest)
      .def_readonly("change", &Comparison::change)
      .def_property_readonly("speed", shown(&Comparison::speed))
      .def_property_readonly("background_error", shown(&Comparison::background_error))
      .def_property_readonly("flow_error", shown(&Comparison::flow_error));
  module.def(
      "compare",
      [](const Bytes& earlier, const Bytes& later, const Floats& forward, const Floats& backward,
         const BackgroundMotion& background) {
        const ColourView first = frame_view<3>(earlier, "earlier");
        const ColourView second = view_of<3>(later, "later");
        const FlowView there = view_of<2>(forward, "forward");
        const FlowView back = view_of<2>(backward, "backward");
        require_same_size(first, second, there, back);
        return without_gil([&] { return compare(first, second, there, back, background); });
      },
      "earlier"_a, "later"_a, "forward"_a, "backward"_a, "background"_a);
}

void bind_cues(py::module_ module) {
  module.attr("CUE_COUNT") = int(kCueCount);
  module.def(
      "measure_cues",
      [](const Comparison& previous, const Comparison& next, int frames,
         const CueOptions& options) {
        require_same_size(previous.speed.view(), next.speed.view());
        return to_array(without_gil([&] { return measure_cues(previous, next, frames, options); }));
      },
      "previous"_a, "next"_a, "frames"_a, "options"_a);
  module.def(
      "add_along_flow",
      [](const std::vector<Floats>& cues, const Floats& neighbour, const Comparison& link,
         const CueOptions& options) {
        const CueView other = view_of<kCueCount>(neighbour, "neighbour");
        std::vector<CueView> own;
        for (const Floats& each : cues) {
          require_same_size(own.emplace_back(view_of<kCueCount>(each, "cues")), other);
        }
        require_same_size(other, link.flow.view());
        py::list sums;
        for (Cues& each : without_gil([&] { return add_along_flow(own, other, link, options); })) {
          sums.append(to_array(std::move(each)));
        }
        return sums;
      },
      "cues"_a, "neighbour"_a, "link"_a, "options"_a);

  module.def(
      "motion_odds",
      [](const Floats& sums, const Bytes& lab, float dynamic, const OddsOptions& options) {
        const CueView cues = view_of<kCueCount>(sums, "sums");
        const ColourView colours = frame_view<3>(lab, "lab");
        require_same_size(cues, ByteView{nullptr, colours.height / 2, colours.width / 2});
        MotionOdds odds = without_gil([&] { return motion_odds(cues, colours, dynamic, options); });
        return py::make_tuple(to_array(std::move(odds.log_odds)),
                              to_array(std::move(odds.stirring)), to_array(std::move(odds.travel)),
                              odds.dynamic);
      },
      "sums"_a, "lab"_a, "dynamic"_a, "options"_a);
}

void bind_plate(py::module_ module) {
  const auto colours_for = [](const Plate& plate, const Bytes& lab) {
    const ColourView colours = view_of<3>(lab, "lab");
    require_same_size(colours, ByteView{nullptr, plate.height(), plate.width()});
    return colours;
  };
  py::class_<Plate>(module, "Plate")
      .def(py::init([](int height, int width, const PlateOptions& options) {
             if (std::min(height, width) < kShortestSide) throw py::value_error("too small");
             return Plate(height, width, options);
           }),
           "height"_a, "width"_a, "options"_a)
      .def(
          "follow",
          [=](Plate& plate, const BackgroundMotion& background, const Bytes& lab) {
            const ColourView colours = colours_for(plate, lab);
            without_gil([&] { plate.follow(background, colours); });
          },
          "background"_a, "lab"_a)
      .def("trust", [](const Plate& plate) { return to_array(plate.trust()); })
      .def_property_readonly("blank", &Plate::blank)
      .def(
          "weigh",
          [=](Plate& plate, const Bytes& lab) {
            const ColourView colours = colours_for(plate, lab);
            return to_array(without_gil([&] { return plate.weigh(colours); }));
          },
          "lab"_a)
      .def(
          "learn",
          [=](Plate& plate, const Bytes& lab, const Bytes& covered) {
            const ColourView colours = colours_for(plate, lab);
            const ByteView cover = view_of(covered, "covered");
            require_same_size(colours, cover);
            without_gil([&] { plate.learn(colours, cover); });
          },
          "lab"_a, "covered"_a);
}

}  // namespace

void bind_motion(py::module_ module) {
  bind_motion_options(module);
  bind_flow(module);
  bind_background(module);
  bind_shots(module);
  bind_comparison(module);
  bind_cues(module);
  bind_plate(module);
}

}  // namespace vseg::bindings
