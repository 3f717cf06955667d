// One rigid body's motion over many frames, under a perspective camera.
//
// From each frame to the next, a point moves by the homography of a plane in the body plus a
// parallax that is proportional to its depth relative to that plane (Irani and Anandan 1996).
// The SVD test of rigidity.h gives the first direction of that parallax. Since the model links
// neighbouring frames only, a track may start, end and break off anywhere.
#pragma once

#include <vector>

#include "trajectories/clustering/options.h"
#include "trajectories/clustering/steps.h"

namespace vseg {

// Squared radii. Residuals below this, about 0.07 pixels at 640x480, tell nothing.
inline constexpr float kResidualFloor = 1e-7f;

// Squared radii. It also stands for the drift in frames that do not show the body.
inline constexpr float kPoorDrift = 1e-2f;

// How well one track follows a body.
struct TrackFit {
  int steps = 0;       // that the track and the body share; without any, the rest is void
  float drift = 0;     // mean squared distance from the path that the body predicts
  float jitter = 0;    // typical squared error of a single step
  float depth = 0;     // squared, against the spread of the body's own depths
  float parallax = 0;  // the drift that an error of one such spread in depth would cause
};

class RigidBody {
 public:
  // Fits all of `members`, robustly.
  RigidBody(const Steps& members, const BodyOptions& options);

  // The median drift of the members.
  float noise() const { return noise_; }
  // The factor by which the members' errors understate those of other tracks of this body.
  float overfit() const;
  const std::vector<TrackFit>& member_fits() const { return member_fits_; }

  std::vector<TrackFit> fit(const Steps& tracks) const;

  // Takes a point (u, v, 1, depth), measured from the centre, into the next key frame.
  struct Camera {
    float centre_x = 0, centre_y = 0, shift_x = 0, shift_y = 0;  // the members' means
    float along_x[4] = {}, along_y[4] = {};  // the displacement, apart from the shift
    float recession[4] = {};                 // the relative growth of its distance from the camera
    int support = 0;                         // members that it was fitted to; 0 if they are too few
  };

 private:
  void centre_cameras(const Steps& members);
  void aim_parallax(const Steps& members);
  void fit_cameras(const Steps& members, std::vector<float> depths,
                   const std::vector<float>& weights);
  std::vector<TrackFit> fit_depths(const Steps& tracks, std::vector<float>& depths) const;

  BodyOptions options_;
  std::vector<Camera> cameras_;
  std::vector<TrackFit> member_fits_;
  float noise_ = kResidualFloor;
  float depth_variance_ = 1;
};

}  // namespace vseg
