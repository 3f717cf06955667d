#include "trajectories/affine.h"

#include <algorithm>
#include <cmath>

#include "image/simd.h"

namespace vseg {
namespace {

// Spread below this share of the points' squared distance from the origin is float rounding.
constexpr double kRoundingShare = 1e-11;
constexpr double kLeastSpread = 1e-12;  // px^2, for points that all lie at the origin
constexpr float kLeastAreaRatio = 1e-6f;

}  // namespace

Affine Affine::inverse() const {
  const float area_ratio = (1 + xx) * (1 + yy) - xy * yx;
  if (!(std::abs(area_ratio) > kLeastAreaRatio)) return {};
  const float a = (1 + yy) / area_ratio, b = -xy / area_ratio;
  const float c = -yx / area_ratio, d = (1 + xx) / area_ratio;
  return {a - 1, b, -(a * x0 + b * y0), c, d - 1, -(c * x0 + d * y0)};
}

Affine AffineFit::solve() const {
  if (count_ <= 0 || !(weight_ > 0)) return {};
  const double share = 1 / weight_;
  std::array<double, 4> mean, with_x, with_y;  // means and covariances of x, y, dx, dy
  for (int i = 0; i < 4; ++i) mean[i] = sums_[i] * share;
  for (int i = 0; i < 4; ++i) {
    with_x[i] = x_sums_[i] * share - mean[i] * mean[0];
    with_y[i] = y_sums_[i] * share - mean[i] * mean[1];
  }
  const double ridge = kRoundingShare * (x_sums_[0] + y_sums_[1]) * share + kLeastSpread;
  const double var_x = std::max(with_x[0], 0.) + ridge, var_y = std::max(with_y[1], 0.) + ridge;
  const double determinant = var_x * var_y - with_x[1] * with_x[1];
  double xx = 0, xy = 0, yx = 0, yy = 0;
  if (count_ == 2) {
    xx = with_x[2] / var_x;
    yy = with_y[3] / var_y;
  } else if (count_ > 2 && determinant > 0) {
    const double a = var_y / determinant, b = -with_x[1] / determinant, c = var_x / determinant;
    xx = a * with_x[2] + b * with_y[2];
    xy = b * with_x[2] + c * with_y[2];
    yx = a * with_x[3] + b * with_y[3];
    yy = b * with_x[3] + c * with_y[3];
  }
  return {float(xx), float(xy), float(mean[2] - xx * mean[0] - xy * mean[1]),
          float(yx), float(yy), float(mean[3] - yx * mean[0] - yy * mean[1])};
}

Affine fit_affine(const Matches& matches, const std::vector<float>& weights) {
  return vectorised([&] {
    AffineFit fit;
    for (int i = 0; i < matches.size(); ++i) fit.add(matches, i, weights.empty() ? 1 : weights[i]);
    return fit.solve();
  });
}

void squared_residuals(const Affine& motion, const Matches& matches, float* residuals) {
  vectorised([&, motion] {
    const int count = matches.size();
#pragma omp simd
    for (int i = 0; i < count; ++i) residuals[i] = motion.squared_residual(matches, i);
  });
}

}  // namespace vseg
