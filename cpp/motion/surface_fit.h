// Fitting the motion of the background's main surface to flow, whatever else moves.
#pragma once

#include "motion/flow_samples.h"

namespace vseg {

using SurfaceFit = Eigen::Matrix<float, 6, 2>;  // a SurfaceMotion's terms

SurfaceFit to_fit(const SurfaceMotion& motion);
SurfaceMotion to_motion(const SurfaceFit& fit);

// From 1 where the flow is the fit's, to a half at `tolerance` pixels from it.
Eigen::ArrayXf agreement(const FlowSamples& samples, const SurfaceFit& fit, float tolerance);

// Reweighted least squares from `fit`. `stiffness` holds back second-order terms.
SurfaceFit refine(const FlowSamples& samples, SurfaceFit fit, const Eigen::ArrayXf& votes,
                  float tolerance, float stiffness, int iterations);

// What the flow would be if the frame showed only this surface.
Image<float, 2> surface_flow(const SurfaceMotion& motion, int height, int width);

struct BackgroundFlow {
  Image<float, 2> flow;
  float noise;  // pixels: the median distance of the background's flow from that
};

// Where the `objects` are known, no election is needed: the rest of the frame is the background.
// `flow` lies on `grey`, and `reverse` leads back. Sides are 32 pixels or more.
BackgroundFlow fit_background(ByteView grey, FlowView flow, FlowView reverse, ByteView objects);

}  // namespace vseg
