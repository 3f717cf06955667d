#include "motion/parallax.h"

#include <Eigen/Eigenvalues>
#include <utility>

namespace vseg {
namespace {

constexpr int kEpipoleIterations = 5;
constexpr float kRimMargin = 0.1f;     // share of the side that counts as the rim
constexpr float kRimShare = 0.8f;      // parallax must show on the rest of the rim
constexpr float kRangeShare = 0.9f;    // of the rim, on either side, that the range holds
constexpr float kRangeSlack = 1.2f;    // the interior has depths that the rim lacks
constexpr float kLeastAcross = 0.02f;  // pixels: the flow's best precision
// No followed object moves like mild parallax, so a small part of the rim is proof enough.
constexpr float kMildRangeShare = 0.97f;

using Weighted = std::vector<std::pair<float, float>>;  // value and weight

float weighted_quantile(Weighted values, float share) {
  std::sort(values.begin(), values.end());
  float remaining = 0;
  for (const auto& [value, weight] : values) remaining += share * weight;
  for (const auto& [value, weight] : values) {
    if ((remaining -= weight) <= 0) return value;
  }
  return 0;
}

// The epipolar constraint is linear: epipole . moments = misfit(x, y). With the misfit projected
// out, the epipole is the direction of least moment for the noise that it lets in.
Parallax fit_epipole(const FlowSamples& samples, const Eigen::MatrixXf& moments,
                     const Eigen::ArrayXf& weights) {
  const Eigen::MatrixXf misfits = fit_quadratics(samples.terms, moments, weights, 0);
  const Eigen::MatrixXf centred = moments - samples.terms.lazyProduct(misfits);
  const Eigen::VectorXf share = weights / weights.sum();
  const Eigen::MatrixXf weighted = share.asDiagonal() * centred;
  const Eigen::Matrix3f scatter = weighted.transpose().lazyProduct(centred);
  const Eigen::VectorXf mean = samples.terms.transpose().lazyProduct(share);
  Eigen::Matrix3f noise;
  noise << 1, 0, -mean[1], 0, 1, -mean[2], -mean[1], -mean[2], mean[3] + mean[5] + 1e-4f;
  const Eigen::Vector3f epipole =
      Eigen::GeneralizedSelfAdjointEigenSolver<Eigen::Matrix3f>(scatter, noise)
          .eigenvectors()
          .col(0);
  // The solver scales the epipole so that the lines' mean squared length is 1.
  return {{epipole[0], epipole[1], epipole[2]}, to_quadratic(misfits * epipole), 0.1f};
}

}  // namespace

Parallax fit_parallax(const FlowSamples& samples, const Vectors& moved, float tolerance,
                      bool advancing, const CameraOptions& options) {
  const float speed = moved.rowwise().norm().mean();
  if (speed < options.flow_error) return {};
  const Vectors rest = samples.flow - moved;
  const auto x = samples.terms.col(1).array(), y = samples.terms.col(2).array();
  Eigen::MatrixXf moments(samples.size(), 3);
  moments << rest.col(1), -rest.col(0), y * rest.col(0).array() - x * rest.col(1).array();

  // Wild flow would otherwise set the epipole alone.
  const Eigen::ArrayXf squared = rest.rowwise().squaredNorm();
  const Eigen::ArrayXf weights = samples.reliability / (kRimMargin + samples.margin).square();
  const Eigen::ArrayXf tamed = weights / (1 + squared / square(6 * tolerance + 0.4f * speed));
  Parallax parallax;
  Eigen::ArrayXf along(samples.size()), across = Eigen::ArrayXf::Zero(samples.size());
  for (int iteration = 0; iteration < kEpipoleIterations; ++iteration) {
    parallax = fit_epipole(samples, moments, tamed / (1 + (across / tolerance).square()).square());
    for (int i = 0; i < samples.size(); ++i) {
      const Parallax::Split split = parallax.split(x[i], y[i], rest(i, 0), rest(i, 1));
      along[i] = split.along, across[i] = split.across;
    }
  }
  if (!across.allFinite()) return {};

  const auto on_rim = [&](const Eigen::ArrayXf& values, float share) {
    Weighted rim;
    for (int i = 0; i < samples.size(); ++i) {
      if (samples.margin[i] < kRimMargin) rim.emplace_back(values[i], samples.reliability[i]);
    }
    return weighted_quantile(std::move(rim), share);
  };
  const float ratio =
      on_rim(squared.sqrt(), kRimShare) / (on_rim(across.abs(), kRimShare) + kLeastAcross);
  const float presence = kRangeSlack * (advancing ? 1 : ramp(ratio / options.parallax_ratio, 1, 2));
  const float share = advancing ? (1 + kRangeShare) / 2 : kRangeShare;
  parallax.least = presence * std::min(on_rim(along, 1 - share), 0.f);
  parallax.most = presence * std::max(on_rim(along, share), 0.f);
  parallax.certain = advancing;

  float with_surface = 0;
  for (int i = 0; i < samples.size(); ++i) {
    with_surface += parallax.split(x[i], y[i], moved(i, 0), moved(i, 1)).along / samples.size();
  }
  const float mild = options.mild_parallax * with_surface;
  parallax.least =
      std::min(parallax.least, std::max(kRangeSlack * on_rim(along, 1 - kMildRangeShare), mild));
  parallax.most =
      std::max(parallax.most, std::min(kRangeSlack * on_rim(along, kMildRangeShare), mild));
  return parallax;
}

}  // namespace vseg
