#include "thirde/density.h"

#include <Eigen/Cholesky>
#include <cmath>
#include <limits>
#include <unordered_map>

#include "image/simd.h"

namespace vseg::thirde {
namespace {

constexpr float kLogTwoPi = 1.837877f;
// Squared feature units added to each variance: about the sensor noise, and it keeps plain areas
// from giving singular covariances.
constexpr float kVarianceFloor = 1.f;
// A mixture is fitted to at most this many points, which bounds its cost.
constexpr int kMixturePoints = 600;
constexpr int kEmIterations = 4;
// Bandwidths beyond which a kernel adds nothing.
constexpr float kKernelReach = 4.f;
// Points that share one search for the kernels in reach; neighbours in a row are much alike.
constexpr int kBlock = 16;
// The share of a kernel's peak that every point gets, so that the logarithm stays finite.
constexpr float kKernelFloor = 1e-12f;

// Turns rows of log-densities into shares that sum to one, and returns the log of each row's sum.
Eigen::VectorXf normalise_rows(Points& log_densities) {
  Eigen::VectorXf peak = log_densities.col(0), sum = Eigen::VectorXf::Zero(peak.size());
  for (const auto& column : log_densities.colwise()) peak = peak.cwiseMax(column);
  for (auto column : log_densities.colwise()) {
    // The bound keeps the shares and their products out of the slow subnormal range.
    column = (column - peak).array().max(-30.f).exp();
    sum += column;
  }
  for (auto column : log_densities.colwise()) column.array() /= sum.array();
  return peak.array() + sum.array().log();
}

// exp(-squared / 2) to within 0.02 in plain arithmetic, reaching 0 smoothly.
float bell(float squared) {
  float value = std::max(1 - squared / 32, 0.f);
  for (int i = 0; i < 4; ++i) value *= value;
  return squared < kKernelReach * kKernelReach ? value : 0;
}

}  // namespace

Gaussian::Gaussian(Eigen::VectorXf mean, Eigen::MatrixXf covariance)
    : mean_(std::move(mean)), covariance_(std::move(covariance)) {
  const Eigen::Index size = mean_.size();
  whitening_ = covariance_.llt().matrixL().solve(Eigen::MatrixXf::Identity(size, size));
  log_peak_ = whitening_.diagonal().array().log().sum() - size * kLogTwoPi / 2;
}

Gaussian Gaussian::fit(const Points& points, const Eigen::VectorXf& weights) {
  const Eigen::Index size = points.cols();
  const Eigen::VectorXf shares = weights / weights.sum();
  Eigen::VectorXf mean(size);
  Eigen::MatrixXf covariance(size, size);
  Points centred = points;
  for (int i = 0; i < size; ++i) {
    mean[i] = points.col(i).dot(shares);
    centred.col(i).array() -= mean[i];
    for (int j = 0; j <= i; ++j) {
      covariance(i, j) = covariance(j, i) = centred.col(i).cwiseProduct(shares).dot(centred.col(j));
    }
    covariance(i, i) += kVarianceFloor;
  }
  return {std::move(mean), std::move(covariance)};
}

Gaussian Gaussian::fit(const Points& points) {
  return fit(points, Eigen::VectorXf::Ones(points.rows()));
}

Eigen::VectorXf Gaussian::squared_distances(const Points& points, const Points& scales) const {
  Points deviations = points.rowwise() - mean_.transpose();
  if (scales.size()) deviations.array() *= scales.array();
  Eigen::VectorXf squared = Eigen::VectorXf::Zero(points.rows());
  for (int i = 0; i < mean_.size(); ++i) {
    Eigen::VectorXf whitened = whitening_(i, i) * deviations.col(i);
    for (int j = 0; j < i; ++j) whitened += whitening_(i, j) * deviations.col(j);
    squared += whitened.cwiseAbs2();
  }
  return squared;
}

Eigen::VectorXf Gaussian::log_density(const Points& points, const Points& scales) const {
  return log_peak_ - squared_distances(points, scales).array() / 2;
}

Mixture::Mixture(const Points& points, int max_components) {
  const int count = std::min(int(points.rows()), kMixturePoints), size = int(points.cols());
  Points sample(count, size);
  for (int i = 0; i < count; ++i) sample.row(i) = points.row(i * points.rows() / count);

  const int parameters_each = 1 + size + size * (size + 1) / 2;
  components_ = {{1.f, Gaussian::fit(sample)}};
  std::vector<Component> best = components_;
  float shortest = std::numeric_limits<float>::infinity();
  for (int order = 1; order <= max_components; ++order) {
    if (order > 1) split_widest();
    const float log_likelihood = refit(sample);
    const float length =
        (this->size() * parameters_each - 1) * std::log(float(count)) / 2 - log_likelihood;
    if (length < shortest) {
      shortest = length;
      best = components_;
    } else if (order > int(best.size()) + 1) {
      break;  // one split that fails may be bad luck; two end the search
    }
  }
  components_ = std::move(best);
}

void Mixture::split_widest() {
  const auto width = [](const Component& component) {
    return component.share * component.gaussian.covariance().trace();
  };
  Component& widest =
      *std::max_element(components_.begin(), components_.end(),
                        [&](const auto& a, const auto& b) { return width(a) < width(b); });
  const Eigen::VectorXf mean = widest.gaussian.mean();
  const Eigen::MatrixXf covariance = widest.gaussian.covariance();
  int axis;
  const float variance = covariance.diagonal().maxCoeff(&axis);
  // The halves of a Gaussian cut across this axis have their means 0.8 deviations out.
  const Eigen::VectorXf step = 0.8f * covariance.col(axis) / std::sqrt(variance);
  const Eigen::MatrixXf narrowed = covariance - step.lazyProduct(step.transpose());
  widest = {widest.share / 2, Gaussian(mean - step, narrowed)};
  components_.push_back({widest.share, Gaussian(mean + step, narrowed)});
}

// Runs EM, drops components that hold less than half a point, and returns the log-likelihood.
float Mixture::refit(const Points& points) {
  for (int iteration = 0; iteration < kEmIterations; ++iteration) {
    Points memberships = joint_log_densities(points, {});
    normalise_rows(memberships);
    components_.clear();
    for (const auto& membership : memberships.colwise()) {
      const float held = membership.sum();
      if (held * memberships.cols() < 0.5f) continue;
      components_.push_back({held / points.rows(), Gaussian::fit(points, membership)});
    }
  }
  return log_density(points, {}).sum();
}

Points Mixture::joint_log_densities(const Points& points, const Points& scales) const {
  Points joint(points.rows(), size());
  for (int k = 0; k < size(); ++k) {
    const auto& [share, gaussian] = components_[k];
    joint.col(k) = gaussian.log_density(points, scales).array() + std::log(share);
  }
  return joint;
}

std::vector<int> Mixture::likeliest_components(const Points& points) const {
  const Points joint = joint_log_densities(points, {});
  std::vector<int> likeliest(points.rows());
  for (int i = 0; i < points.rows(); ++i) joint.row(i).maxCoeff(&likeliest[i]);
  return likeliest;
}

Eigen::VectorXf Mixture::log_density(const Points& points, const Points& scales) const {
  Points joint = joint_log_densities(points, scales);
  return normalise_rows(joint);
}

KernelDensity::KernelDensity(const Points& points, float bandwidth) : bandwidth_(bandwidth) {
  std::unordered_map<std::uint64_t, int> kernel_of_cell;
  std::vector<int> kernels(points.rows());
  for (int i = 0; i < points.rows(); ++i) {
    std::uint64_t cell = 0;
    for (const float value : points.row(i)) {
      cell = cell * 1'000'003 + std::uint64_t(std::int64_t(std::floor(value / bandwidth)));
    }
    kernels[i] = kernel_of_cell.try_emplace(cell, int(kernel_of_cell.size())).first->second;
  }
  centres_ = Points::Zero(kernel_of_cell.size(), points.cols());
  shares_ = Eigen::VectorXf::Zero(centres_.rows());
  for (int i = 0; i < points.rows(); ++i) {
    centres_.row(kernels[i]) += points.row(i);
    shares_[kernels[i]] += 1;
  }
  for (auto column : centres_.colwise()) column.array() /= shares_.array();
  shares_ /= float(points.rows());
}

Eigen::VectorXf KernelDensity::log_density(const Points& points, const Points& scales) const {
  const int count = int(points.rows()), size = int(points.cols()), kernels = int(centres_.rows());
  Eigen::VectorXf density(count);
  std::vector<float> gaps(kernels), values(size * kBlock), factors(size * kBlock);
  vectorised([&] {
    for (int start = 0; start < count; start += kBlock) {
      // The squared distance from each kernel to the box around the block's points.
      std::fill(gaps.begin(), gaps.end(), 0.f);
      for (int d = 0; d < size; ++d) {
        float *value = &values[d * kBlock], *factor = &factors[d * kBlock];
        for (int i = 0; i < kBlock; ++i) {
          const int point = std::min(start + i, count - 1);
          value[i] = points(point, d);
          factor[i] = (scales.size() ? scales(point, d) : 1) / bandwidth_;
        }
        const float low = *std::min_element(value, value + kBlock);
        const float high = *std::max_element(value, value + kBlock);
        const float least = *std::min_element(factor, factor + kBlock);
        const float* centre = &centres_(0, d);
#pragma omp simd
        for (int k = 0; k < kernels; ++k) {
          const float gap = least * std::max(std::max(low - centre[k], centre[k] - high), 0.f);
          gaps[k] += gap * gap;
        }
      }
      float sums[kBlock] = {};
      for (int k = 0; k < kernels; ++k) {
        if (gaps[k] >= kKernelReach * kKernelReach) continue;
        float squared[kBlock] = {};
        for (int d = 0; d < size; ++d) {
          const float centre = centres_(k, d);
#pragma omp simd
          for (int i = 0; i < kBlock; ++i) {
            const float deviation = (values[d * kBlock + i] - centre) * factors[d * kBlock + i];
            squared[i] += deviation * deviation;
          }
        }
        const float share = shares_[k];
#pragma omp simd
        for (int i = 0; i < kBlock; ++i) sums[i] += share * bell(squared[i]);
      }
      std::copy_n(sums, std::min(kBlock, count - start), &density[start]);
    }
  });
  return (density.array() + kKernelFloor).log() - size * (std::log(bandwidth_) + kLogTwoPi / 2);
}

std::unique_ptr<Density> fit_density(const Points& points, const DensityOptions& options) {
  using Kind = DensityOptions::Kind;
  if (options.kind == Kind::kMixture)
    return std::make_unique<Mixture>(points, options.max_components);
  if (options.kind == Kind::kKernel)
    return std::make_unique<KernelDensity>(points, options.bandwidth);
  return std::make_unique<Gaussian>(Gaussian::fit(points));
}

}  // namespace vseg::thirde
