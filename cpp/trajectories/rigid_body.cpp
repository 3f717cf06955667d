#include "trajectories/rigid_body.h"

#include <Eigen/LU>
#include <algorithm>
#include <array>
#include <cmath>

#include "image/fast_math.h"
#include "image/simd.h"
#include "trajectories/statistics.h"

namespace vseg {
namespace {

constexpr int kLanes = Steps::kLanes;
constexpr int kIterations = 4;
constexpr int kCameraParameters = 11;
constexpr float kMaxOverfit = 5;
constexpr int kLeastSupport = 4;                     // tracks that determine a homography
constexpr float kMaxDepth = 1e4f, kMaxDrift = 1e6f;  // keep nonsense finite
constexpr float kLeastDistance = 0.5f;               // after a step, as a share of that before it
constexpr float kDepthPrior = 0.5f;                  // weight of a depth's square against a drift's
// A member's weight falls with its drift and, so that a stranger cannot claim the parallax for
// itself, with its depth.
constexpr float kDriftTolerance = 2, kDepthLeverage = 0.3f;
constexpr float kVarianceToMedianSquare = 2.2f;  // of a normal distribution
// Ridges keep the perspective terms small where few or close tracks cannot determine them.
constexpr double kTiltRidge = 1e-4, kApproachRidge = 1e-3, kRoundingRidge = 1e-5;

using Camera = RigidBody::Camera;

// Sums over tracks, kept apart by lane so that every instruction set adds in the same order.
struct Sum {
  float lanes[kLanes] = {};
  double total() const { return std::accumulate(lanes, lanes + kLanes, 0.); }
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

  void solve(Camera& camera) const {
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
        Eigen::Vector4d(kTiltRidge, kTiltRidge, 1e12, kApproachRidge * moments[0](3, 3));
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

Steps::Steps(const Views& views, const std::vector<int>& key_frames, const std::vector<int>& tracks)
    : tracks_(int(tracks.size())), count_(int(key_frames.size()) - 1), blocks_(blocks() * count_) {
  for (int step = 0; step < count_; ++step) {
    const Points &from = views[key_frames[step]], &to = views[key_frames[step + 1]];
    for (int i = 0; i < tracks_; ++i) {
      const int track = tracks[i], lane = i % kLanes;
      if (!is_seen(from.x[track] + to.x[track])) continue;
      Block& block = blocks_[i / kLanes * count_ + step];
      block.x[lane] = from.x[track];
      block.y[lane] = from.y[track];
      block.dx[lane] = to.x[track] - from.x[track];
      block.dy[lane] = to.y[track] - from.y[track];
      block.seen[lane] = 1;
    }
  }
}

RigidBody::RigidBody(const Steps& members, float memory)
    : cameras_(members.count()), fading_(std::max(1 - 1 / memory, 0.f)) {
  centre_cameras(members);
  std::vector<float> weights(members.blocks() * kLanes, 1), depths(weights.size());
  fit_cameras(members, depths, weights);
  depths = first_depths(members);
  for (int iteration = 0; iteration < kIterations; ++iteration) {
    double squares = 1e-20;
    for (int i = 0; i < members.tracks(); ++i) squares += weights[i] * square(depths[i]);
    const float scale = float(std::sqrt(members.tracks() / squares));
    for (float& depth : depths) depth *= scale;
    fit_cameras(members, depths, weights);
    member_fits_ = fit_depths(members, depths);

    std::vector<float> drifts, squared_depths;
    for (int i = 0; i < members.tracks(); ++i) {
      if (member_fits_[i].steps == 0) continue;
      drifts.push_back(member_fits_[i].drift);
      squared_depths.push_back(square(depths[i]));
    }
    if (drifts.empty()) return;
    noise_ = quantile(drifts, 0.5);
    depth_variance_ = kVarianceToMedianSquare * quantile(squared_depths, 0.5) + 1e-6f;
    for (int i = 0; i < members.tracks(); ++i) {
      weights[i] = (kDriftTolerance + 1) / (kDriftTolerance + member_fits_[i].drift / noise_ +
                                            kDepthLeverage * square(depths[i]) / depth_variance_);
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

// Depth and parallax are found in turns, from the best of a few steady directions of parallax.
std::vector<float> RigidBody::first_depths(const Steps& members) {
  constexpr float kDirections[][3] = {{1, 0, 0}, {0, 1, 0}, {1, 1, 0}, {1, -1, 0}, {0, 0, 1}};
  std::vector<float> best(members.blocks() * kLanes);
  float least = INFINITY;
  for (const auto& [x, y, forward] : kDirections) {
    for (Camera& camera : cameras_) {
      camera.along_x[3] = x, camera.along_y[3] = y, camera.recession[3] = forward;
    }
    std::vector<float> depths(best.size());
    float cost = 0;
    for (const TrackFit& fit : fit_depths(members, depths)) cost += std::sqrt(fit.drift);
    if (cost < least) least = cost, best = std::move(depths);
  }
  return best;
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
      fit.solve(cameras_[step]);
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
  const float prior = kDepthPrior * noise_ / depth_variance_;
  vectorised([&] {
    for (int index = 0; index < tracks.blocks(); ++index) {
      float* depth = &depths[index * kLanes];
      const DepthFit sums(tracks, index, cameras_, fading_, depth);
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
