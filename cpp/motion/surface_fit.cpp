#include "motion/surface_fit.h"

#include "image/quantile.h"
#include "image/simd.h"

namespace vseg {
namespace {

using Eigen::ArrayXf;

constexpr int kIterations = 4;
constexpr float kToleranceOverNoise = 1.5f;
constexpr float kLeastNoise = 0.03f;  // pixels
constexpr float kStiffness = 1e-3f;
// Not zero, so that an object that fills the frame still gives a motion.
constexpr float kObjectVotes = 1e-4f;

ArrayXf squared_misfit(const FlowSamples& samples, const SurfaceFit& fit) {
  const Vectors rest = samples.flow - samples.terms.lazyProduct(fit);
  return rest.col(0).array().square() + rest.col(1).array().square();
}

// Of the values that have a fair share of the most votes.
float trusted_median(const ArrayXf& values, const ArrayXf& votes) {
  std::vector<float> counted;
  const float enough = votes.maxCoeff() / 4;
  for (int i = 0; i < values.size(); ++i) {
    if (votes[i] >= enough) counted.push_back(values[i]);
  }
  return quantile(std::move(counted), 0.5);
}

}  // namespace

SurfaceFit to_fit(const SurfaceMotion& motion) {
  SurfaceFit fit;
  for (int i = 0; i < 6; ++i) fit.row(i) << motion.dx.terms[i], motion.dy.terms[i];
  return fit;
}

SurfaceMotion to_motion(const SurfaceFit& fit) {
  return {to_quadratic(fit.col(0)), to_quadratic(fit.col(1))};
}

ArrayXf agreement(const FlowSamples& samples, const SurfaceFit& fit, float tolerance) {
  return 1 / (1 + squared_misfit(samples, fit) / square(tolerance));
}

SurfaceFit refine(const FlowSamples& samples, SurfaceFit fit, const ArrayXf& votes, float tolerance,
                  float stiffness, int iterations) {
  for (int i = 0; i < iterations; ++i) {
    const ArrayXf weights = votes * agreement(samples, fit, tolerance).square();
    fit = fit_quadratics(samples.terms, samples.flow, weights, stiffness);
  }
  return fit;
}

Image<float, 2> surface_flow(const SurfaceMotion& motion, int height, int width) {
  auto flow = Image<float, 2>::unset(height, width);
  vectorised([&, motion, height, width, frame = Centred(height, width)] {
    for (int row = 0; row < height; ++row) {
      float* out = &flow(row, 0);
      VSEG_INDEPENDENT
      for (int column = 0; column < width; ++column) {
        out[2 * column] = motion.dx(frame.x(column), frame.y(row));
        out[2 * column + 1] = motion.dy(frame.x(column), frame.y(row));
      }
    }
  });
  return flow;
}

BackgroundFlow fit_background(ByteView grey, FlowView flow, FlowView reverse, ByteView objects) {
  const FlowSamples samples(grey, reverse, flow);
  ArrayXf votes = samples.reliability;
  for (int i = 0; i < samples.size(); ++i) {
    if (objects(int(samples.positions(i, 1)), int(samples.positions(i, 0))))
      votes[i] *= kObjectVotes;
  }
  SurfaceFit fit = SurfaceFit::Zero();
  for (const int axis : {0, 1}) fit(0, axis) = trusted_median(samples.flow.col(axis), votes);
  const auto noise = [&] { return std::sqrt(trusted_median(squared_misfit(samples, fit), votes)); };
  for (int i = 0; i < kIterations; ++i) {
    fit = refine(samples, fit, votes, kToleranceOverNoise * (noise() + kLeastNoise), kStiffness, 1);
  }
  return {surface_flow(to_motion(fit), flow.height, flow.width), noise()};
}

}  // namespace vseg
