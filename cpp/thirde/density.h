// The density estimates of Thirde (2007), chapter 4.
#pragma once

#include <memory>

#include "thirde/planes.h"

namespace vseg::thirde {

class Density {
 public:
  virtual ~Density() = default;

  // `scales` is empty, or has the shape of `points` and multiplies each point's deviations, so
  // that a feature counts less where it is unreliable.
  virtual Eigen::VectorXf log_density(const Points& points, const Points& scales) const = 0;
};

class Gaussian : public Density {
 public:
  Gaussian(Eigen::VectorXf mean, Eigen::MatrixXf covariance);

  // The maximum-likelihood fit, with a floor under the variances. `weights` must not sum to 0.
  static Gaussian fit(const Points& points, const Eigen::VectorXf& weights);
  static Gaussian fit(const Points& points);

  const Eigen::VectorXf& mean() const { return mean_; }
  const Eigen::MatrixXf& covariance() const { return covariance_; }
  float log_peak() const { return log_peak_; }
  Eigen::VectorXf squared_distances(const Points& points, const Points& scales = {}) const;
  Eigen::VectorXf log_density(const Points& points, const Points& scales) const override;

 private:
  Eigen::VectorXf mean_;
  Eigen::MatrixXf covariance_;
  Eigen::MatrixXf whitening_;  // the inverse of the covariance's Cholesky factor
  float log_peak_;
};

class Mixture : public Density {
 public:
  // Fits by EM, splitting the widest component for as long as the description length falls.
  Mixture(const Points& points, int max_components);

  int size() const { return int(components_.size()); }
  std::vector<int> likeliest_components(const Points& points) const;
  Eigen::VectorXf log_density(const Points& points, const Points& scales) const override;

 private:
  struct Component {
    float share;
    Gaussian gaussian;
  };

  Points joint_log_densities(const Points& points, const Points& scales) const;
  void split_widest();
  float refit(const Points& points);

  std::vector<Component> components_;
};

// Gaussian kernels. Points within one cell of the bandwidth's size share a kernel at their mean.
class KernelDensity : public Density {
 public:
  KernelDensity(const Points& points, float bandwidth);

  Eigen::VectorXf log_density(const Points& points, const Points& scales) const override;

 private:
  float bandwidth_;
  Points centres_;
  Eigen::VectorXf shares_;
};

struct DensityOptions {
  enum class Kind { kGaussian, kMixture, kKernel };
  Kind kind;
  int max_components;  // of a mixture
  float bandwidth;     // of a kernel, in feature units
};

// `points` must not be empty.
std::unique_ptr<Density> fit_density(const Points& points, const DensityOptions& options);

}  // namespace vseg::thirde
