// The 2D affine motion model and its weighted least-squares fit (Zhao 2019, 6.2.1).
#pragma once

#include <array>
#include <vector>

#include "trajectories/points.h"

namespace vseg {

// The displacement of the point (x, y), as a linear function of it. The default is no motion.
struct Affine {
  float xx = 0, xy = 0, x0 = 0;
  float yx = 0, yy = 0, y0 = 0;

  float dx(float x, float y) const { return xx * x + xy * y + x0; }
  float dy(float x, float y) const { return yx * x + yy * y + y0; }
  float squared_residual(float x, float y, float moved_x, float moved_y) const {
    const float error_x = moved_x - dx(x, y), error_y = moved_y - dy(x, y);
    return error_x * error_x + error_y * error_y;
  }
  float squared_residual(const Matches& matches, int i) const {
    return squared_residual(matches.x[i], matches.y[i], matches.dx[i], matches.dy[i]);
  }

  // The motion that leads back; no motion if this one collapses the plane.
  Affine inverse() const;
};

// The sums that determine a fit. Matches come and go in constant time, so that EM pays only for
// those that change group.
class AffineFit {
 public:
  void add(float x, float y, float dx, float dy, double weight) {
    const double terms[4] = {x, y, dx, dy};
    for (int i = 0; i < 4; ++i) {
      const double weighted = weight * terms[i];
      sums_[i] += weighted;
      x_sums_[i] += weighted * x;
      y_sums_[i] += weighted * y;
    }
    weight_ += weight;
    count_ += (weight > 0) - (weight < 0);
  }
  // A negative weight takes back a match that was added with the positive one.
  void add(const Matches& matches, int i, double weight = 1) {
    add(matches.x[i], matches.y[i], matches.dx[i], matches.dy[i], weight);
  }

  // Matches of non-zero weight.
  int count() const { return count_; }

  // One match gives a translation, and two add a scale along each axis. Collinear matches leave
  // the direction across their line undeformed.
  Affine solve() const;

 private:
  std::array<double, 4> sums_{}, x_sums_{}, y_sums_{};  // of x, y, dx, dy; times x; times y
  double weight_ = 0;
  int count_ = 0;
};

// `weights` has an entry for each match, or none for equal weights.
Affine fit_affine(const Matches& matches, const std::vector<float>& weights = {});

// Writes the squared residual of every match, in px^2.
void squared_residuals(const Affine& motion, const Matches& matches, float* residuals);

}  // namespace vseg
