#include "trajectories/rigidity.h"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "image/simd.h"
#include "trajectories/random.h"

namespace vseg {
namespace {

constexpr int kRank = 3;
constexpr int kTrackLanes = 8;    // sums are kept apart by lane, so that any instruction set agrees
constexpr int kTrackBlock = 128;  // tracks that are centred at a time
constexpr double kMissProbability = 1e-4;  // of stopping before any sample was free of outliers
constexpr int kMaxSamples = 500;           // enough when a third of the points are inliers

// The sum of term(i) for i below `count`.
template <class Term>
double sum_of(int count, const Term& term) {
  double lanes[kTrackLanes] = {};
  int first = 0;
  for (; first + kTrackLanes <= count; first += kTrackLanes) {
#pragma omp simd
    for (int i = 0; i < kTrackLanes; ++i) lanes[i] += term(first + i);
  }
  for (; first < count; ++first) lanes[0] += term(first);
  return ((lanes[0] + lanes[4]) + (lanes[1] + lanes[5])) +
         ((lanes[2] + lanes[6]) + (lanes[3] + lanes[7]));
}

std::vector<int> complete_rows(const Measurements& tracks) {
  std::vector<int> rows;
  for (int row = 0; row < tracks.rows(); ++row) {
    if (!tracks.row(row).hasNaN()) rows.push_back(row);
  }
  return rows;
}

Measurements select_rows(const Measurements& tracks, const std::vector<int>& rows) {
  Measurements selected(rows.size(), tracks.cols());
  for (int i = 0; i < selected.rows(); ++i) selected.row(i) = tracks.row(rows[i]);
  return selected;
}

// Writes the means of the columns, and the lower half of their covariance.
void measure(const Measurements& tracks, Eigen::VectorXd& centre, Eigen::MatrixXd& covariance) {
  const int count = int(tracks.rows()), dimensions = int(tracks.cols());
  const double share = 1. / std::max(count, 1);
  Eigen::Matrix<double, kTrackBlock, Eigen::Dynamic> block(kTrackBlock, dimensions);
  covariance.setZero();
  vectorised([&] {
    for (int d = 0; d < dimensions; ++d) {
      centre[d] = share * sum_of(count, [x = tracks.col(d).data()](int i) { return x[i]; });
    }
    for (int first = 0; first < count; first += kTrackBlock) {
      const int size = std::min(kTrackBlock, count - first);
      for (int d = 0; d < dimensions; ++d) {
        const float* values = &tracks(first, d);
        double *x = &block(0, d), mean = centre[d];
        for (int i = 0; i < size; ++i) x[i] = values[i] - mean;
        for (int e = 0; e <= d; ++e) {
          const double* y = &block(0, e);
          covariance(d, e) += share * sum_of(size, [=](int i) { return x[i] * y[i]; });
        }
      }
    }
  });
}

// The covariance has the right singular vectors of the data, and is small.
template <class Matrix>
void decompose(Eigen::MatrixXd& covariance_to_axes, Eigen::VectorXd& spreads) {
  const Eigen::SelfAdjointEigenSolver<Matrix> solver{Matrix(covariance_to_axes)};
  covariance_to_axes = solver.eigenvectors().rowwise().reverse();
  spreads = solver.eigenvalues().reverse().cwiseMax(0).cwiseSqrt();
}

}  // namespace

Measurements stack_tracks(const float* xy, int count, int frames) {
  Measurements tracks(count, 2 * frames);
  const auto transpose = [=, out = tracks.data()](std::ptrdiff_t dimensions) {
    VSEG_INDEPENDENT
    for (std::ptrdiff_t i = 0; i < count; ++i) {
      for (std::ptrdiff_t d = 0; d < dimensions; ++d) out[d * count + i] = xy[i * dimensions + d];
    }
  };
  vectorised([&] { frames == 2 ? transpose(4) : transpose(2 * frames); });
  return tracks;
}

SubspaceFit::SubspaceFit(const Measurements& tracks)
    : centre(tracks.cols()), axes(tracks.cols(), tracks.cols()) {
  measure(tracks, centre, axes);
  if (centre.hasNaN()) measure(select_rows(tracks, complete_rows(tracks)), centre, axes);
  // Two frames are the common case, and a matrix of fixed size needs no heap.
  (axes.cols() == 4 ? decompose<Eigen::Matrix4d> : decompose<Eigen::MatrixXd>)(axes, spreads);
}

double SubspaceFit::residual() const {
  const auto freedom = spreads.size() - kRank;
  return std::sqrt(spreads.tail(freedom).squaredNorm() / freedom);
}

void SubspaceFit::residuals(const Measurements& tracks, float* distances) const {
  const int count = int(tracks.rows()), dimensions = int(centre.size());
  const float share = 1.f / (dimensions - kRank);
  vectorised([&] {
    for (int first = 0; first < count; first += kTrackBlock) {
      const int size = std::min(kTrackBlock, count - first);
      float squares[kTrackBlock] = {};
      for (int axis = kRank; axis < dimensions; ++axis) {
        float along[kTrackBlock] = {};
        for (int d = 0; d < dimensions; ++d) {
          const float *values = &tracks(first, d), mean = centre[d], part = axes(d, axis);
          for (int i = 0; i < size; ++i) along[i] += part * (values[i] - mean);
        }
        for (int i = 0; i < size; ++i) squares[i] += along[i] * along[i];
      }
      for (int i = 0; i < size; ++i) distances[first + i] = std::sqrt(share * squares[i]);
    }
  });
}

std::vector<int> rigid_inliers(const Measurements& tracks, float tolerance) {
  const std::vector<int> seen = complete_rows(tracks);
  if (seen.size() <= kRank + 1) return seen;
  std::vector<int> best, inliers, sample(kRank + 1);
  std::vector<float> residuals(tracks.rows());
  double least_cost = INFINITY;
  // Fits `subset`, and keeps its inliers if its truncated squared residuals are the least yet.
  const auto improves = [&](const std::vector<int>& subset) {
    SubspaceFit(select_rows(tracks, subset)).residuals(tracks, residuals.data());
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
    while (improves(best)) continue;
  }
  return best;
}

}  // namespace vseg
