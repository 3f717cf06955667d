// The SVD test of 3D rigidity (Zhao 2019, chapter 7).
//
// The test is necessary, not sufficient: a body that slides along the direction of parallax passes
// as part of the background, at another depth.
#pragma once

#include <Eigen/Core>
#include <vector>

namespace vseg {

// A row for each track, such as its x and y in every frame.
using Measurements = Eigen::MatrixXf;

// From the x and y of each of `count` tracks in each frame, track by track.
Measurements stack_tracks(const float* xy, int count, int frames);

// The singular value decomposition of centred measurements. Under an affine camera, a rigid body's
// trajectories span three dimensions, and the other axes are constraints that all of them meet.
struct SubspaceFit {
  Eigen::VectorXd centre;
  Eigen::MatrixXd axes;     // principal directions as columns, the widest first
  Eigen::VectorXd spreads;  // root mean square extent along each axis

  // Rows with a NaN take no part.
  explicit SubspaceFit(const Measurements& tracks);

  // Root mean square of residuals() over the fitted tracks.
  double residual() const;

  // Writes each track's distance from the first three axes for one degree of freedom, so that it
  // estimates the tracker's noise for any number of frames. NaN for a row with a NaN.
  void residuals(const Measurements& tracks, float* distances) const;
};

// The rows of the largest body found whose residuals are at most `tolerance`.
std::vector<int> rigid_inliers(const Measurements& tracks, float tolerance);

}  // namespace vseg
