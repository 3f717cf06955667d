// Backward flow on a coarse grid, for fitting the background's motion.
#pragma once

#include <Eigen/Core>

#include "image/image.h"
#include "motion/background_motion.h"

namespace vseg {

using Terms = Eigen::Matrix<float, Eigen::Dynamic, 6>;  // a Quadratic's terms at each point
using Vectors = Eigen::Matrix<float, Eigen::Dynamic, 2>;

struct FlowSamples {
  static constexpr int kSpacing = 8;  // pixels: the side of the flow's patches

  FlowSamples(ByteView grey, FlowView forward, FlowView backward);

  // Takes all reliability from the samples on `mask`, and sets the margins by the rest.
  void ignore(ByteView mask);

  // Where `guess` matches the patch to the `previous` frame as well as a quite different or
  // unreliable flow does, takes the guess, with `guess_reliability`.
  void prefer(const Vectors& guess, ByteView grey, ByteView previous, float guess_reliability);

  int size() const { return rows * columns; }

  int rows, columns;
  Centred frame;
  Vectors positions, flow;
  Terms terms;
  Eigen::ArrayXf reliability;  // 0 to 1, from texture and the round trip
  Eigen::ArrayXf margin;       // distance from the nearest edge, as a share of that side
  float followed;              // share of the frame's texture that flow follows there and back
};

Terms terms_at(const Centred& frame, const Vectors& positions);

// The quadratics that best fit each column of `values`. `stiffness` holds back second-order terms.
Eigen::MatrixXf fit_quadratics(const Terms& terms, const Eigen::Ref<const Eigen::MatrixXf>& values,
                               const Eigen::ArrayXf& weights, float stiffness);

Quadratic to_quadratic(const Eigen::Ref<const Eigen::VectorXf>& terms);

}  // namespace vseg
