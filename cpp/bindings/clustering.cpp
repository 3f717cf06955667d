#include <pybind11/stl.h>

#include "bindings/points.h"
#include "trajectories/online_grouper.h"
#include "trajectories/rigid_clustering.h"
#include "trajectories/rigidity.h"
#include "trajectories/statistics.h"

namespace vseg::bindings {
namespace {

using namespace pybind11::literals;

// The 2x3 matrix that maps (x, y, 1) to the new position, as OpenCV writes it.
Array<float> to_matrix(const Affine& motion) {
  const float entries[] = {1 + motion.xx, motion.xy,     motion.x0,
                           motion.yx,     1 + motion.yy, motion.y0};
  return Array<float>({2, 3}, entries);
}

Views to_views(const Array<float>& array) {
  if (array.ndim() != 3 || array.shape(1) < 2 || array.shape(2) != 2) {
    throw py::value_error("tracks must be (N, F, 2), with two frames or more");
  }
  const int count = int(array.shape(0));
  Views views(array.shape(1), Points(count));
  const float* xy = array.data();
  for (int i = 0; i < count; ++i) {
    for (Points& view : views) view.x[i] = *xy++, view.y[i] = *xy++;
  }
  return views;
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
        return to_tuple(
            without_gil([&] { return divide(matches, std::vector<int>(matches.size()), 1, {}); }));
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
      .def_readonly("size", &MotionGroup::size)
      .def_readonly("age", &MotionGroup::age)
      .def_readonly("error", &MotionGroup::error)
      .def_property_readonly("motion",
                             [](const MotionGroup& group) { return to_matrix(group.motion); });

  py::class_<OnlineGrouper>(module, "OnlineGrouper")
      .def(py::init([](int count, Reliability reliability) {
             OnlineGrouper::Options options;
             if (count > 0) options.min_groups = options.max_groups = count;
             options.thorough = true;
             options.reliability = reliability;
             return OnlineGrouper(options);
           }),
           "count"_a, "reliability"_a)
      .def("update", &OnlineGrouper::update, "store"_a, py::call_guard<py::gil_scoped_release>())
      .def("groups", &OnlineGrouper::groups, py::return_value_policy::copy)
      .def("labels", [](const OnlineGrouper& grouper) { return copy_to_array(grouper.labels()); })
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
  py::class_<RigidFit>(module, "RigidFit")
      .def(py::init([](const Array<float>& tracks) {
             const Views views = to_views(tracks);
             return without_gil([&] { return fit_rigid(views, indices(views[0].size())); });
           }),
           "tracks"_a)
      .def_property_readonly("residual", &RigidFit::residual)
      .def_property_readonly("centre", [copy](const RigidFit& fit) { return copy(fit.centre); })
      .def_property_readonly("spreads", [copy](const RigidFit& fit) { return copy(fit.spreads); })
      .def_property_readonly("axes",
                             [](const RigidFit& fit) {
                               return Array<double>({fit.axes.cols(), fit.axes.rows()},
                                                    fit.axes.data());
                             })
      .def(
          "residuals",
          [](const RigidFit& fit, const Array<float>& tracks) {
            const Views views = to_views(tracks);
            if (2 * int(views.size()) != fit.centre.size())
              throw py::value_error("the frames differ");
            return copy_to_array(without_gil([&] { return fit.residuals(views); }));
          },
          "tracks"_a);
  module.def(
      "rigid_inliers",
      [](const Array<float>& tracks, float tolerance) {
        const Views views = to_views(tracks);
        return copy_to_array(
            without_gil([&] { return rigid_inliers(views, indices(views[0].size()), tolerance); }));
      },
      "tracks"_a, "tolerance"_a);
  module.def(
      "cluster_rigid",
      [](const Array<float>& tracks, int count) {
        Views views = to_views(tracks);
        const Clustering result =
            without_gil([&] { return cluster_rigid(std::move(views), count); });
        return py::make_tuple(copy_to_array(result.labels), copy_to_array(result.confidence));
      },
      "tracks"_a, "count"_a);
}

}  // namespace

void bind_clustering(py::module_ module) {
  bind_affine(module);
  bind_online(module);
  bind_rigidity(module);
}

}  // namespace vseg::bindings
