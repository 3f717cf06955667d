#include <pybind11/stl.h>

#include "bindings/points.h"
#include "trajectories/dense_tracker.h"

namespace vseg::bindings {

using namespace pybind11::literals;

namespace {

// Frames of a tracker's output, so that a store can be timed as the core uses it: without Python.
struct Recording {
  std::vector<std::pair<Points, Points>> frames;  // the live tracks' positions, and new tracks
};

// The number of matches in each frame.
std::vector<int> replay(TrackStore& store, const Recording& recording) {
  std::vector<int> counts, tracks;
  Matches matches;
  for (const auto& [moved, born] : recording.frames) {
    store.advance(moved);
    for (int i = 0; i < born.size(); ++i) store.add(born.x[i], born.y[i]);
    store.matches(1, matches, tracks);
    counts.push_back(matches.size());
  }
  return counts;
}

}  // namespace

void bind_tracks(py::module_ module) {
  py::class_<TrackStore>(module, "TrackStore")
      .def(py::init([](int history, int max_gap) { return TrackStore({history, max_gap}); }),
           "history"_a, "max_gap"_a)
      .def("__len__", &TrackStore::size)
      .def(
          "advance",
          [](TrackStore& store, const Array<float>& points) { store.advance(to_points(points)); },
          "points"_a)
      .def(
          "add",
          [](TrackStore& store, const Array<float>& array) {
            const Points points = to_points(array);
            for (int i = 0; i < points.size(); ++i) store.add(points.x[i], points.y[i]);
          },
          "points"_a)
      .def("ids", [](const TrackStore& store) { return copy_to_array(store.ids()); })
      .def("ages", [](const TrackStore& store) { return copy_to_array(store.ages()); })
      .def(
          "positions",
          [](const TrackStore& store, int ago) { return points_to_array(store.positions(ago)); },
          "frames_ago"_a = 0)
      .def("replay", &replay, "recording"_a);

  py::class_<Recording>(module, "Recording")
      .def(py::init([](const std::vector<std::pair<Array<float>, Array<float>>>& frames) {
             Recording recording;
             for (const auto& [moved, born] : frames)
               recording.frames.emplace_back(to_points(moved), to_points(born));
             return recording;
           }),
           "frames"_a);

  py::class_<DenseTracker>(module, "DenseTracker")
      .def(py::init([](int spacing, float min_structure) {
             DenseTracker::Options options;
             options.spacing = spacing;
             options.min_structure = min_structure;
             return DenseTracker(options);
           }),
           "spacing"_a, "min_structure"_a = DenseTracker::Options().min_structure)
      .def(
          "advance",
          [](DenseTracker& tracker, const Array<float>& forward,
             const std::optional<Array<float>>& backward) {
            const FlowView there = view_of<2>(forward, "forward");
            std::optional<FlowView> back;
            if (backward) require_same_size(there, back.emplace(view_of<2>(*backward, "backward")));
            without_gil([&] { tracker.advance(there, back); });
          },
          "forward"_a, "backward"_a)
      .def(
          "seed",
          [](DenseTracker& tracker, const Array<std::uint8_t>& grey) {
            const ByteView view = view_of(grey, "grey");
            without_gil([&] { tracker.seed(view); });
          },
          "grey"_a)
      .def_property_readonly("store", &DenseTracker::store);
}

}  // namespace vseg::bindings
