#include "trajectories/rigidity.h"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>

#include "image/simd.h"
#include "trajectories/random.h"

namespace vseg {
namespace {

constexpr int kRank = 3;
constexpr int kMaxSamples = 500;           // enough when a third of the points are inliers
constexpr double kMissProbability = 1e-4;  // of stopping before any sample was free of outliers
constexpr int kRefits = 4;

const std::vector<float>& coordinate(const Views& views, int index) {
  return index % 2 == 0 ? views[index / 2].x : views[index / 2].y;
}

std::vector<int> always_seen(const Views& views, const std::vector<int>& members) {
  std::vector<int> seen;
  seen.reserve(members.size());
  for (const int i : members) {
    const auto shows = [i](const Points& view) { return is_seen(view.x[i]); };
    if (std::all_of(views.begin(), views.end(), shows)) seen.push_back(i);
  }
  return seen;
}

}  // namespace

double RigidFit::residual() const {
  const auto freedom = spreads.size() - kRank;
  return std::sqrt(spreads.tail(freedom).squaredNorm() / freedom);
}

std::vector<float> RigidFit::residuals(const Views& views) const {
  const int count = views[0].size(), dimensions = int(centre.size());
  std::vector<float> squares(count), along(count);
  vectorised([&] {
    for (int axis = kRank; axis < dimensions; ++axis) {
      std::fill(along.begin(), along.end(), 0.f);
      for (int d = 0; d < dimensions; ++d) {
        const float *values = coordinate(views, d).data(), mean = centre[d], part = axes(d, axis);
        for (int i = 0; i < count; ++i) along[i] += part * (values[i] - mean);
      }
      for (int i = 0; i < count; ++i) squares[i] += along[i] * along[i];
    }
    for (float& square : squares) square = std::sqrt(square / (dimensions - kRank));
  });
  return squares;
}

RigidFit fit_rigid(const Views& views, const std::vector<int>& members) {
  const std::vector<int> seen = always_seen(views, members);
  const int dimensions = 2 * int(views.size()), count = int(seen.size());
  Eigen::MatrixXd points(count, dimensions);
  for (int d = 0; d < dimensions; ++d) {
    const std::vector<float>& values = coordinate(views, d);
    for (int i = 0; i < count; ++i) points(i, d) = values[seen[i]];
  }
  const Eigen::VectorXd centre = points.colwise().sum() / std::max(count, 1);
  points.rowwise() -= centre.transpose();
  // The scatter matrix has the data's right singular vectors, and is small.
  const Eigen::MatrixXd scatter = points.transpose().lazyProduct(points) / std::max(count, 1);
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(scatter);
  return {centre, solver.eigenvectors().rowwise().reverse(),
          solver.eigenvalues().reverse().cwiseMax(0).cwiseSqrt()};
}

std::vector<int> rigid_inliers(const Views& views, const std::vector<int>& members,
                               float tolerance) {
  const std::vector<int> seen = always_seen(views, members);
  if (seen.size() <= kRank + 1) return seen;
  std::vector<int> best, inliers, sample(kRank + 1);
  double least_cost = INFINITY;
  // Fits `subset`, and keeps its inliers if its truncated squared residuals are the least yet.
  const auto improves = [&](const std::vector<int>& subset) {
    const std::vector<float> residuals = fit_rigid(views, subset).residuals(views);
    double cost = 0;
    inliers.clear();
    for (const int i : seen) {
      if (residuals[i] <= tolerance) inliers.push_back(i);
      cost += std::min(tolerance * tolerance, residuals[i] * residuals[i]);
    }
    if (!(cost < least_cost)) return false;
    least_cost = cost;
    best = inliers;
    return true;
  };
  Random random(0);
  improves(seen);
  for (int samples = 0; samples < kMaxSamples; ++samples) {
    const double clean = std::pow(double(best.size()) / seen.size(), kRank + 1);
    if (std::pow(1 - clean, samples + 1) < kMissProbability) break;
    for (int& i : sample) i = seen[random.below(int(seen.size()))];
    if (!improves(sample)) continue;
    for (int refit = 0; refit < kRefits && improves(std::vector<int>(best)); ++refit) continue;
  }
  return best;
}

}  // namespace vseg
