// The SVD test of 3D rigidity under an affine camera (Zhao 2019, chapter 7).
//
// The test is necessary, not sufficient: a body that slides along the direction of parallax passes
// as part of the background, at another depth.
#pragma once

#include <Eigen/Core>
#include <vector>

#include "trajectories/points.h"

namespace vseg {

// A rigid body's trajectories, each stacked as (x, y) of every frame, lie in a three-dimensional
// affine subspace.
struct RigidFit {
  Eigen::VectorXd centre;
  Eigen::MatrixXd axes;     // principal directions as columns; the first three span the subspace
  Eigen::VectorXd spreads;  // root mean square extent along each axis, in pixels

  // Root mean square of residuals() over the fitted points.
  double residual() const;

  // Each point's distance from the subspace for one degree of freedom, in pixels, so that it
  // estimates the tracker's noise for any number of frames. NaN unless it is seen in every frame.
  std::vector<float> residuals(const Views& views) const;
};

// Fits the points listed in `members`, leaving out those that are not seen in every frame.
RigidFit fit_rigid(const Views& views, const std::vector<int>& members);

// The largest subset of `members` found that fits one body with residuals up to `tolerance`.
std::vector<int> rigid_inliers(const Views& views, const std::vector<int>& members,
                               float tolerance);

}  // namespace vseg
