#include <pybind11/stl.h>

#include "bindings/points.h"
#include "trajectories/clustering/online.h"
#include "trajectories/clustering/rigid.h"
#include "trajectories/dense_tracker.h"
#include "trajectories/rigidity.h"

namespace vseg::bindings {
namespace {

using namespace pybind11::literals;

// The 2x3 matrix that maps (x, y, 1) to the new position, as OpenCV writes it.
Array<float> to_matrix(const Affine& motion) {
  const float entries[] = {1 + motion.xx, motion.xy,     motion.x0,
                           motion.yx,     1 + motion.yy, motion.y0};
  return Array<float>({2, 3}, entries);
}

void check_table(const Array<float>& array) {
  if (array.ndim() != 3 || array.shape(1) < 2 || array.shape(2) != 2) {
    throw py::value_error("tracks must be (N, F, 2), with two frames or more");
  }
}

Views to_views(const Array<float>& array) {
  check_table(array);
  const int count = int(array.shape(0));
  Views views(array.shape(1), Points(count));
  const float* xy = array.data();
  for (int i = 0; i < count; ++i) {
    for (Points& view : views) view.x[i] = *xy++, view.y[i] = *xy++;
  }
  return views;
}

Measurements to_measurements(const Array<float>& array) {
  check_table(array);
  return stack_tracks(array.data(), int(array.shape(0)), int(array.shape(1)));
}

RigidOptions seeded(int seed) {
  RigidOptions options;
  options.seed = seed;
  return options;
}

Matches to_matches(const Array<float>& before, const Array<float>& after) {
  Matches matches(point_count(before));
  if (point_count(after) != matches.size()) throw py::value_error("points must come in pairs");
  const float *from = before.data(), *to = after.data();
#pragma omp simd
  for (int i = 0; i < matches.size(); ++i) {
    matches.set(i, from[2 * i], from[2 * i + 1], to[2 * i], to[2 * i + 1]);
  }
  return matches;
}

py::tuple to_tuple(const AffineGroups& groups) {
  py::list motions;
  for (const Affine& motion : groups.motions) motions.append(to_matrix(motion));
  return py::make_tuple(copy_to_array(groups.labels), motions);
}

// Frames of a tracker's output, so that a store can be timed as the core uses it: without Python.
struct Recording {
  std::vector<std::pair<Points, Points>> frames;  // the live tracks' positions, and new tracks
};

// The number of matches in each frame.
std::vector<int> replay(TrackStore& store, const Recording& recording) {
  std::vector<int> counts;
  counts.reserve(recording.frames.size());
  TrackMatches matches;
  for (const auto& [moved, born] : recording.frames) {
    store.advance(moved);
    store.add(born);
    store.matches(1, matches);
    counts.push_back(matches.size());
  }
  return counts;
}

void bind_tracking(py::module_ module) {
  py::class_<TrackStore>(module, "TrackStore")
      .def(py::init([](int history, int max_gap) { return TrackStore({history, max_gap}); }),
           "history"_a, "max_gap"_a)
      .def("__len__", &TrackStore::size)
      .def(
          "advance",
          [](TrackStore& store, const Array<float>& points) { store.advance(to_points(points)); },
          "points"_a)
      .def(
          "add", [](TrackStore& store, const Array<float>& array) { store.add(to_points(array)); },
          "points"_a)
      .def("ids", [](const TrackStore& store) { return copy_to_array(store.ids()); })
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

void bind_affine(py::module_ module) {
  module.def(
      "affine_em",
      [](const Array<float>& before, const Array<float>& after, const Array<int>& start,
         int count) {
        const Matches matches = to_matches(before, after);
        std::vector<int> labels = to_vector(start, matches.size(), "labels");
        const auto is_wrong = [count](int label) { return label < kNoGroup || label >= count; };
        if (count < 0 || std::any_of(labels.begin(), labels.end(), is_wrong)) {
          throw py::value_error("labels must be from -1 to count - 1");
        }
        return to_tuple(without_gil([&] { return affine_em(matches, std::move(labels), count); }));
      },
      "before"_a, "after"_a, "labels"_a, "count"_a);
  module.def(
      "divide",
      [](const Array<float>& before, const Array<float>& after) {
        const Matches matches = to_matches(before, after);
        return to_tuple(without_gil([&] {
          return divide(matches, affine_em(matches, std::vector<int>(matches.size()), 1, {}, 0),
                        {});
        }));
      },
      "before"_a, "after"_a);
}

void bind_online(py::module_ module) {
  py::enum_<Reliability>(module, "Reliability")
      .value("NONE", Reliability::kNone)
      .value("MARGIN", Reliability::kMargin)
      .value("MEAN_MARGIN", Reliability::kMeanMargin)
      .value("LIKELIHOOD", Reliability::kLikelihood);

  py::class_<MotionGroup>(module, "MotionGroup")
      .def_readonly("id", &MotionGroup::id)
      .def_readonly("size", &MotionGroup::size);

  py::class_<OnlineGrouper>(module, "OnlineGrouper")
      .def(py::init([](int count, Reliability reliability) {
             return OnlineGrouper(aem_options(count, reliability));
           }),
           "count"_a, "reliability"_a)
      .def("update", &OnlineGrouper::update, "store"_a, py::call_guard<py::gil_scoped_release>())
      .def("groups", &OnlineGrouper::groups, py::return_value_policy::copy)
      .def("labels", [](const OnlineGrouper& grouper) { return copy_to_array(grouper.labels()); })
      .def(
          "bodies",
          [](const OnlineGrouper& grouper, const TrackStore& store, int count, int seed) {
            if (count < 0 || store.size() != int(grouper.labels().size())) {
              throw py::value_error("update the grouper with this store first");
            }
            return copy_to_array(
                without_gil([&] { return join_groups(store, grouper, count, seeded(seed)); }));
          },
          "store"_a, "count"_a, "seed"_a)
      .def("confidence", [](const OnlineGrouper& grouper) {
        std::vector<float> confidence(grouper.labels().size());
        for (int i = 0; i < int(confidence.size()); ++i) confidence[i] = grouper.confidence(i);
        return copy_to_array(confidence);
      });
}

void bind_rigidity(py::module_ module) {
  const auto copy = [](const Eigen::VectorXd& values) {
    return Array<double>(values.size(), values.data());
  };
  py::class_<SubspaceFit>(module, "SubspaceFit")
      .def(py::init([](const Array<float>& tracks) {
             const Measurements rows = to_measurements(tracks);
             return without_gil([&] { return SubspaceFit(rows); });
           }),
           "tracks"_a)
      .def_property_readonly("residual", &SubspaceFit::residual)
      .def_property_readonly("centre", [copy](const SubspaceFit& fit) { return copy(fit.centre); })
      .def_property_readonly("spreads",
                             [copy](const SubspaceFit& fit) { return copy(fit.spreads); })
      .def_property_readonly("axes",
                             [](const SubspaceFit& fit) {
                               return Array<double>({fit.axes.cols(), fit.axes.rows()},
                                                    fit.axes.data());
                             })
      .def(
          "residuals",
          [](const SubspaceFit& fit, const Array<float>& tracks) {
            const Measurements rows = to_measurements(tracks);
            if (rows.cols() != fit.centre.size()) throw py::value_error("the frames differ");
            Array<float> distances(rows.rows());
            without_gil([&, out = distances.mutable_data()] { fit.residuals(rows, out); });
            return distances;
          },
          "tracks"_a);
  module.def(
      "rigid_inliers",
      [](const Array<float>& tracks, float tolerance) {
        const Measurements rows = to_measurements(tracks);
        return copy_to_array(without_gil([&] { return rigid_inliers(rows, tolerance); }));
      },
      "tracks"_a, "tolerance"_a);
}

void bind_clustering(py::module_ module) {
  module.def(
      "cluster_rigid",
      [](const Array<float>& tracks, int count, int seed) {
        const Views views = to_views(tracks);
        const Clustering result =
            without_gil([&] { return cluster_rigid(views, count, seeded(seed)); });
        return py::make_tuple(copy_to_array(result.labels), copy_to_array(result.confidence));
      },
      "tracks"_a, "count"_a, "seed"_a);
  module.def(
      "merge_examples",
      [](const Array<float>& tracks, const Array<int>& truth, int seed) {
        const Views views = to_views(tracks);
        std::vector<float> rows;
        for (const MergeExample& each :
             merge_examples(views, to_vector(truth, views[0].size(), "truth"), seeded(seed))) {
          rows.insert(rows.end(), {float(each.round), float(each.is_right), each.share});
          rows.insert(rows.end(), each.cues.begin(), each.cues.end());
        }
        return copy_to_array(rows).reshape({-1, 3 + kMergeCueCount});
      },
      "tracks"_a, "truth"_a, "seed"_a);
  module.attr("MERGE_WEIGHTS") = MergeOptions().weights;
}

}  // namespace

void bind_trajectories(py::module_ module) {
  bind_tracking(module);
  bind_affine(module);
  bind_online(module);
  bind_rigidity(module);
  bind_clustering(module);
}

}  // namespace vseg::bindings
