#include "motion/masked_fit.h"

#include "image/simd.h"
#include "motion/flow_samples.h"

namespace vseg {
namespace {

constexpr int kIterations = 4;
// A sample has a quarter of its weight at this many times the median residual.
constexpr float kOutlierScale = 1.5f;
constexpr float kLeastNoise = 0.03f;  // pixels
constexpr float kStiffness = 1e-3f;
// Not zero, so that an object that fills the frame still gives a motion.
constexpr float kObjectWeight = 1e-4f;

// Of the values that have a fair share of the largest weight.
float trusted_median(const Eigen::ArrayXf& values, const Eigen::ArrayXf& weights) {
  std::vector<float> counted;
  const float enough = weights.maxCoeff() / 4;
  for (int i = 0; i < values.size(); ++i) {
    if (weights[i] >= enough) counted.push_back(values[i]);
  }
  const auto middle = counted.begin() + counted.size() / 2;
  std::nth_element(counted.begin(), middle, counted.end());
  return *middle;
}

Image<float, 2> render(SurfaceMotion motion, Centred frame, int height, int width) {
  Image<float, 2> flow(height, width);
  for (int row = 0; row < height; ++row) {
    float* out = &flow(row, 0);
#pragma omp simd
    for (int column = 0; column < width; ++column) {
      out[2 * column] = motion.dx(frame.x(column), frame.y(row));
      out[2 * column + 1] = motion.dy(frame.x(column), frame.y(row));
    }
  }
  return flow;
}

}  // namespace

BackgroundFlow fit_background(ByteView grey, FlowView flow, FlowView reverse, ByteView objects) {
  const FlowSamples samples(grey, reverse, flow);
  Eigen::ArrayXf weights = samples.reliability;
  for (int i = 0; i < samples.size(); ++i) {
    const bool covered = objects(int(samples.positions(i, 1)), int(samples.positions(i, 0)));
    if (covered) weights[i] *= kObjectWeight;
  }
  Eigen::MatrixXf model = Eigen::MatrixXf::Zero(6, 2);
  for (const int axis : {0, 1}) model(0, axis) = trusted_median(samples.flow.col(axis), weights);
  for (int iteration = 0;; ++iteration) {
    const Eigen::ArrayXf residuals =
        (samples.flow - samples.terms.lazyProduct(model)).rowwise().norm();
    const float noise = trusted_median(residuals, weights);
    if (iteration == kIterations) {
      const SurfaceMotion motion{to_quadratic(model.col(0)), to_quadratic(model.col(1))};
      return {vectorised([&] { return render(motion, samples.frame, flow.height, flow.width); }),
              noise};
    }
    const Eigen::ArrayXf relative = residuals / (kOutlierScale * (noise + kLeastNoise));
    model = fit_quadratics(samples.terms, samples.flow, weights / (1 + relative.square()).square(),
                           kStiffness);
  }
}

}  // namespace vseg
