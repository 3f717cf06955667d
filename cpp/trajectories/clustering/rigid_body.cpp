#include "trajectories/clustering/rigid_body.h"

#include <Eigen/LU>
#include <algorithm>
#include <array>
#include <cmath>

#include "image/fast_math.h"
#include "image/simd.h"
#include "trajectories/rigidity.h"
#include "trajectories/statistics.h"

namespace vseg {
namespace {

constexpr int kLanes = Steps::kLanes;
constexpr int kMaxIterations = 30;
constexpr int kEpipoleMatches = 160;  // more take time, and tell no more
constexpr int kCameraParameters = 11;
constexpr float kMaxOverfit = 5;
constexpr int kLeastSupport = 4;                     // tracks that determine a homography
constexpr float kMaxDepth = 1e4f, kMaxDrift = 1e6f;  // keep nonsense finite
constexpr float kLeastDistance = 0.5f;               // after a step, as a share of that before it
constexpr float kVarianceToGeometricMean = 3.56f;    // of the squares, in a normal distribution
// Ridges keep the perspective terms small where few or close tracks cannot determine them.
constexpr double kTiltRidge = 1e-4, kRoundingRidge = 1e-5;

using Camera = RigidBody::Camera;

// Sums over tracks, kept apart by lane so that every instruction set adds in the same order.
struct Sum {
  float lanes[kLanes] = {};
  double total() const {
    return ((lanes[0] + lanes[4]) + (lanes[2] + lanes[6])) +
           ((lanes[1] + lanes[5]) + (lanes[3] + lanes[7]));
  }
};

// The normal equations of one camera. With p = (u, v, 1, depth) and the point's new place (s, t),
// they are those of dx = along_x . p - s recession . p, and likewise for dy.
class CameraFit {
 public:
  void add(const Steps::Block& block, const Camera& camera, const float* depths,
           const float* weights) {
    float point[4][kLanes], factors[4][kLanes], targets[3][kLanes];
    for (int i = 0; i < kLanes; ++i) {
      const float u = block.x[i] - camera.centre_x, v = block.y[i] - camera.centre_y;
      const float dx = block.dx[i] - camera.shift_x, dy = block.dy[i] - camera.shift_y;
      const float s = u + dx, t = v + dy, weight = weights[i] * block.seen[i];
      point[0][i] = u, point[1][i] = v, point[2][i] = 1, point[3][i] = depths[i];
      factors[0][i] = weight, factors[1][i] = -weight * s, factors[2][i] = -weight * t;
      factors[3][i] = weight * (s * s + t * t);
      targets[0][i] = weight * dx, targets[1][i] = weight * dy;
      targets[2][i] = -weight * (s * dx + t * dy);
    }
    for (int row = 0; row < 4; ++row) {
      for (int k = 0; k < 3; ++k) {
#pragma omp simd
        for (int i = 0; i < kLanes; ++i) targets_[k][row].lanes[i] += targets[k][i] * point[row][i];
      }
      for (int column = 0; column <= row; ++column) {
        for (int k = 0; k < 4; ++k) {
#pragma omp simd
          for (int i = 0; i < kLanes; ++i) {
            moments_[k][row][column].lanes[i] += factors[k][i] * (point[row][i] * point[column][i]);
          }
        }
      }
    }
  }

  void solve(Camera& camera, const BodyOptions& options) const {
    std::array<Eigen::Matrix4d, 4> moments;
    Eigen::Matrix<double, 12, 1> targets;
    for (int row = 0; row < 4; ++row) {
      for (int k = 0; k < 3; ++k) targets[4 * k + row] = targets_[k][row].total();
      for (int column = 0; column <= row; ++column) {
        for (int k = 0; k < 4; ++k) {
          moments[k](row, column) = moments[k](column, row) = moments_[k][row][column].total();
        }
      }
    }
    for (const int k : {0, 3}) {
      moments[k].diagonal().array() = moments[k].diagonal().array() * (1 + kRoundingRidge) + 1e-9;
    }
    // The constant term of the recession is only a common factor, which its ridge fixes at 0.
    moments[3].diagonal() +=
        Eigen::Vector4d(kTiltRidge, kTiltRidge, 1e12, options.approach_ridge * moments[0](3, 3));
    const Eigen::Matrix4d inverse = moments[0].inverse();
    const Eigen::Matrix4d with_x = moments[1] * inverse, with_y = moments[2] * inverse;
    const Eigen::Matrix4d reduced = moments[3] - with_x * moments[1] - with_y * moments[2];
    const Eigen::Vector4d x = targets.head<4>(), y = targets.segment<4>(4);
    const Eigen::Vector4d recession =
        reduced.inverse() * (targets.tail<4>() - with_x * x - with_y * y);
    if (!recession.allFinite()) return;
    Eigen::Vector4f::Map(camera.recession) = recession.cast<float>();
    Eigen::Vector4f::Map(camera.along_x) = (inverse * (x - moments[1] * recession)).cast<float>();
    Eigen::Vector4f::Map(camera.along_y) = (inverse * (y - moments[2] * recession)).cast<float>();
  }

 private:
  Sum moments_[4][4][4], targets_[3][4];
};

float dot(const float (&row)[4], float u, float v, float depth) {
  return row[0] * u + row[1] * v + row[2] + row[3] * depth;
}

// The ratio of a point's distance from the camera before a step to that after it.
float magnification(const Camera& camera, float u, float v, float depth) {
  return 1 / std::max(kLeastDistance, 1 + dot(camera.recession, u, v, depth));
}

// Follows a block of tracks through the cameras, and sums what a Gauss-Newton step in their first
// depths needs.
struct DepthFit {
  float squares[kLanes] = {}, gradient[kLanes] = {}, curvature[kLanes] = {};
  float log_errors[kLanes] = {}, steps[kLanes] = {};

  DepthFit(const Steps& tracks, int index, const std::vector<Camera>& cameras, float fading,
           const float* first_depths) {
    float depth[kLanes], depth_slope[kLanes];
    float drift_x[kLanes] = {}, drift_y[kLanes] = {}, slope_x[kLanes] = {}, slope_y[kLanes] = {};
    std::copy_n(first_depths, kLanes, depth);
    std::fill_n(depth_slope, kLanes, 1.f);
    for (int step = 0; step < tracks.count(); ++step) {
      const Camera camera = cameras[step];
      if (camera.support == 0) continue;
      const Steps::Block& block = tracks.at(index, step);
#pragma omp simd
      for (int i = 0; i < kLanes; ++i) {
        const float u = block.x[i] - camera.centre_x, v = block.y[i] - camera.centre_y;
        const float dx = block.dx[i] - camera.shift_x, dy = block.dy[i] - camera.shift_y;
        const float s = u + dx, t = v + dy, seen = block.seen[i];
        const float recession = dot(camera.recession, u, v, depth[i]);
        const float zoom = magnification(camera, u, v, depth[i]), slope = zoom * depth_slope[i];
        const float error_x = zoom * (dx + s * recession - dot(camera.along_x, u, v, depth[i]));
        const float error_y = zoom * (dy + t * recession - dot(camera.along_y, u, v, depth[i]));
        drift_x[i] = seen * (fading * drift_x[i] + error_x);
        drift_y[i] = seen * (fading * drift_y[i] + error_y);
        slope_x[i] =
            seen * (fading * slope_x[i] + slope * (camera.along_x[3] - s * camera.recession[3]));
        slope_y[i] =
            seen * (fading * slope_y[i] + slope * (camera.along_y[3] - t * camera.recession[3]));
        squares[i] += square(drift_x[i]) + square(drift_y[i]);
        gradient[i] += drift_x[i] * slope_x[i] + drift_y[i] * slope_y[i];
        curvature[i] += square(slope_x[i]) + square(slope_y[i]);
        log_errors[i] += seen * fast_log(square(error_x) + square(error_y) + kResidualFloor);
        steps[i] += seen;
        const float growth = seen > 0 ? zoom : 1;
        depth_slope[i] =
            clamp(depth_slope[i] * growth * (1 - seen * zoom * camera.recession[3] * depth[i]),
                  -kMaxDepth, kMaxDepth);
        depth[i] = clamp(depth[i] * growth, -kMaxDepth, kMaxDepth);
      }
    }
  }
};

}  // namespace

RigidBody::RigidBody(const Steps& members, const BodyOptions& options)
    : options_(options), cameras_(members.count()) {
  centre_cameras(members);
  std::vector<float> weights(members.blocks() * kLanes, 1), depths(weights.size());
  fit_cameras(members, depths, weights);
  aim_parallax(members);
  fit_depths(members, depths);

  std::vector<float> changes(depths.size()), fitted;
  float last_noise = 0;
  for (int iteration = 0; iteration < kMaxIterations; ++iteration) {
    double squares = 1e-20;
    for (int i = 0; i < members.tracks(); ++i) squares += weights[i] * square(depths[i]);
    const float scale = float(std::sqrt(members.tracks() / squares));
    for (float& depth : depths) depth *= scale;
    fit_cameras(members, depths, weights);
    fitted = depths;
    member_fits_ = fit_depths(members, fitted);

    float log_drifts = 0, log_depths = 0, count = 0;
    for (int i = 0; i < members.tracks(); ++i) {
      changes[i] =
          options.momentum * scale * changes[i] + options.relaxation * (fitted[i] - depths[i]);
      depths[i] = clamp(depths[i] + changes[i], -kMaxDepth, kMaxDepth);
      if (member_fits_[i].steps == 0) continue;
      log_drifts += fast_log(member_fits_[i].drift);
      log_depths += fast_log(square(fitted[i]) + 1e-6f);
      ++count;
    }
    if (count == 0) return;
    noise_ = std::exp(log_drifts / count);
    depth_variance_ = kVarianceToGeometricMean * std::exp(log_depths / count);
    if (iteration > 0 && !(noise_ < (1 - options.tolerance) * last_noise)) return;
    last_noise = noise_;
    // As under Student's t, a member counts for less the further it drifts.
    for (int i = 0; i < members.tracks(); ++i) {
      weights[i] = 3 / (2 + member_fits_[i].drift / noise_ +
                        options.depth_leverage * square(fitted[i]) / depth_variance_);
    }
  }
}

float RigidBody::overfit() const {
  float parameters = 0, coordinates = 1e-9f;
  for (const Camera& camera : cameras_) {
    parameters += std::min(kCameraParameters, 2 * camera.support);
    coordinates += 2 * camera.support;
  }
  return 1 / std::max(1 - parameters / coordinates, 1 / kMaxOverfit);
}

std::vector<TrackFit> RigidBody::fit(const Steps& tracks) const {
  std::vector<float> depths(tracks.blocks() * kLanes);
  fit_depths(tracks, depths);
  return fit_depths(tracks, depths);
}

void RigidBody::centre_cameras(const Steps& members) {
  for (int step = 0; step < members.count(); ++step) {
    Sum x, y, dx, dy, seen;
    for (int index = 0; index < members.blocks(); ++index) {
      const Steps::Block& block = members.at(index, step);
      for (int i = 0; i < kLanes; ++i) {
        x.lanes[i] += block.x[i], y.lanes[i] += block.y[i], seen.lanes[i] += block.seen[i];
        dx.lanes[i] += block.dx[i], dy.lanes[i] += block.dy[i];
      }
    }
    const double count = seen.total();
    if (count < std::clamp(members.tracks(), 1, kLeastSupport)) continue;
    Camera& camera = cameras_[step];
    camera.support = int(count);
    camera.centre_x = float(x.total() / count), camera.centre_y = float(y.total() / count);
    camera.shift_x = float(dx.total() / count), camera.shift_y = float(dy.total() / count);
  }
}

// What the homographies leave over points at the epipole, but for a smooth error of their own. That
// is a linear constraint on each match, which the SVD test finds as its last axis.
void RigidBody::aim_parallax(const Steps& members) {
  enum Column { kAcrossX, kAcrossY, kMoment, kX, kY, kXX, kXY, kYY, kColumns };
  int count = 0;
  for (const Camera& camera : cameras_) count += camera.support;
  if (count == 0) return;
  const int stride = count / kEpipoleMatches + 1;
  count = (count + stride - 1) / stride;
  Measurements rows(count, int(kColumns));
  for (int step = 0, row = 0, skip = 0; step < members.count(); ++step) {
    const Camera camera = cameras_[step];
    for (int i = 0; i < members.tracks() && camera.support > 0; ++i) {
      if (members.at(i / kLanes, step).seen[i % kLanes] == 0 || skip-- > 0) continue;
      skip = stride - 1;
      const Match match = members.match(i, step);
      const float u = match.x - camera.centre_x, v = match.y - camera.centre_y;
      const float dx = match.dx - camera.shift_x, dy = match.dy - camera.shift_y;
      const float recession = dot(camera.recession, u, v, 0);
      rows(row, kAcrossX) = dot(camera.along_y, u, v, 0) - dy - (v + dy) * recession;
      rows(row, kAcrossY) = dx + (u + dx) * recession - dot(camera.along_x, u, v, 0);
      rows(row, kX) = match.x + match.dx;
      rows(row++, kY) = match.y + match.dy;
    }
  }
  const auto column = [&](Column which) { return rows.col(which).array(); };
  const float middle_x = column(kX).mean(), middle_y = column(kY).mean();
  column(kX) -= middle_x, column(kY) -= middle_y;
  const float radius = std::sqrt(rows.middleCols<2>(kX).squaredNorm() / count + kResidualFloor);
  rows.middleCols<2>(kX) /= radius;
  column(kMoment) = -column(kAcrossX) * column(kX) - column(kAcrossY) * column(kY);
  column(kXX) = column(kX).square(), column(kYY) = column(kY).square();
  column(kXY) = column(kX) * column(kY);

  const Eigen::VectorXf epipole = SubspaceFit(rows).axes.rightCols<1>().cast<float>();
  const float approach = epipole[kMoment] / radius;
  for (Camera& camera : cameras_) {
    camera.along_x[3] =
        epipole[kAcrossX] + approach * (middle_x - camera.centre_x - camera.shift_x);
    camera.along_y[3] =
        epipole[kAcrossY] + approach * (middle_y - camera.centre_y - camera.shift_y);
    camera.recession[3] = approach;
  }
}

void RigidBody::fit_cameras(const Steps& members, std::vector<float> depths,
                            const std::vector<float>& weights) {
  vectorised([&] {
    for (int step = 0; step < members.count(); ++step) {
      if (cameras_[step].support == 0) continue;
      CameraFit fit;
      for (int index = 0; index < members.blocks(); ++index) {
        fit.add(members.at(index, step), cameras_[step], &depths[index * kLanes],
                &weights[index * kLanes]);
      }
      fit.solve(cameras_[step], options_);
      const Camera camera = cameras_[step];
      for (int index = 0; index < members.blocks(); ++index) {
        const Steps::Block& block = members.at(index, step);
        float* depth = &depths[index * kLanes];
#pragma omp simd
        for (int i = 0; i < kLanes; ++i) {
          const float u = block.x[i] - camera.centre_x, v = block.y[i] - camera.centre_y;
          const float growth = block.seen[i] > 0 ? magnification(camera, u, v, depth[i]) : 1;
          depth[i] = clamp(depth[i] * growth, -kMaxDepth, kMaxDepth);
        }
      }
    }
  });
}

std::vector<TrackFit> RigidBody::fit_depths(const Steps& tracks, std::vector<float>& depths) const {
  std::vector<TrackFit> fits(tracks.blocks() * kLanes);
  const float prior = options_.depth_prior * noise_ / depth_variance_;
  vectorised([&] {
    for (int index = 0; index < tracks.blocks(); ++index) {
      float* depth = &depths[index * kLanes];
      const DepthFit sums(tracks, index, cameras_, options_.fading, depth);
      for (int i = 0; i < kLanes; ++i) {
        const float change = (sums.gradient[i] - prior * depth[i]) / (sums.curvature[i] + prior);
        const float squares =
            sums.squares[i] - change * (2 * sums.gradient[i] - change * sums.curvature[i]);
        const float share = 1 / std::max(sums.steps[i], 1.f);
        depth[i] = clamp(depth[i] + change, -kMaxDepth, kMaxDepth);
        fits[index * kLanes + i] = {
            int(sums.steps[i]), clamp(squares * share, 0, kMaxDrift) + kResidualFloor,
            fast_exp(sums.log_errors[i] * share), square(depth[i]) / depth_variance_,
            clamp(sums.curvature[i] * share * depth_variance_, 0, kMaxDrift)};
      }
    }
  });
  fits.resize(tracks.tracks());
  return fits;
}

}  // namespace vseg
