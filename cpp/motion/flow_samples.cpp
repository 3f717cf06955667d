#include "motion/flow_samples.h"

#include <Eigen/Cholesky>

namespace vseg {
namespace {

constexpr float kHalfTexture = 0.5f;      // grey levels a pixel at which flow is half reliable
constexpr float kHalfRoundTrip = 0.5f;    // pixels, likewise
constexpr float kRoundTripGrowth = 0.1f;  // share of the displacement that is added to it
constexpr float kUncheckedTrust = 0.3f;   // for flow that leaves the frame
constexpr float kLeastReliability = 1e-4f;

constexpr float kOtherFlow = 0.5f;  // pixels from a guess, if that is another whole pixel too
// A guess matches as well if its error is within this factor and this many grey levels.
constexpr float kAsGood = 1.3f;
constexpr float kGreyStep = 0.2f;

float texture(ByteView grey, int column, int row) {
  constexpr int kRadius = 3;
  int sum = 0;
  for (int y = row - kRadius; y <= row + kRadius; y += 2) {
    for (int x = column - kRadius; x <= column + kRadius; x += 2) {
      sum += std::abs(grey(y, x + 1) - grey(y, x - 1)) + std::abs(grey(y + 1, x) - grey(y - 1, x));
    }
  }
  return sum / (2 * square(kRadius + 1));
}

// The mean difference of a patch from the one in `other` that lies (dx, dy) away, to a pixel.
float patch_error(ByteView grey, ByteView other, int column, int row, float dx, float dy) {
  constexpr int kRadius = 3;
  const int other_column = int(clamp(column + dx + 0.5f, kRadius, other.width - 1 - kRadius));
  const int other_row = int(clamp(row + dy + 0.5f, kRadius, other.height - 1 - kRadius));
  int sum = 0;
  for (int y = -kRadius; y <= kRadius; ++y) {
    for (int x = -kRadius; x <= kRadius; ++x) {
      sum += std::abs(grey(row + y, column + x) - other(other_row + y, other_column + x));
    }
  }
  return sum / square(2 * kRadius + 1);
}

}  // namespace

FlowSamples::FlowSamples(ByteView grey, FlowView forward, FlowView backward)
    : rows((grey.height - 1) / kSpacing),
      columns((grey.width - 1) / kSpacing),
      frame(grey.height, grey.width),
      positions(size(), 2),
      flow(size(), 2),
      reliability(size()),
      margin(Eigen::ArrayXf::Zero(size())) {
  float textured = 1, returned = 0;
  for (int i = 0; i < size(); ++i) {
    const int x = (i % columns) * kSpacing + kSpacing / 2;
    const int y = (i / columns) * kSpacing + kSpacing / 2;
    const float dx = backward.pixel(y, x)[0], dy = backward.pixel(y, x)[1];
    positions.row(i) << x, y;
    flow.row(i) << dx, dy;

    const float structure = 1 - 1 / (1 + square(texture(grey, x, y) / kHalfTexture));
    float trust = kUncheckedTrust;
    if (forward.contains(x + dx, y + dy)) {
      const auto [back_x, back_y] = sample(forward, x + dx, y + dy);
      const float allowed = kHalfRoundTrip + kRoundTripGrowth * std::sqrt(dx * dx + dy * dy);
      trust = 1 / (1 + (square(dx + back_x) + square(dy + back_y)) / square(allowed));
      textured += structure, returned += structure * trust;
    }
    reliability[i] = structure * trust + kLeastReliability;
  }
  followed = returned / textured;
  terms = terms_at(frame, positions);
}

void FlowSamples::prefer(const Vectors& guess, ByteView grey, ByteView previous,
                         float guess_reliability) {
  for (int i = 0; i < size(); ++i) {
    const auto error = [&](const Vectors& motion) {
      return patch_error(grey, previous, int(positions(i, 0)), int(positions(i, 1)), motion(i, 0),
                         motion(i, 1));
    };
    const bool differs = (flow.row(i) - guess.row(i)).squaredNorm() > square(kOtherFlow) &&
                         (flow.row(i).array().round() != guess.row(i).array().round()).any();
    if ((differs || reliability[i] < guess_reliability) &&
        error(guess) <= kAsGood * error(flow) + kGreyStep) {
      flow.row(i) = guess.row(i), reliability[i] = guess_reliability;
    }
  }
}

void FlowSamples::ignore(ByteView mask) {
  Eigen::Array2f first(mask.width, mask.height), last(0, 0);
  for (int i = 0; i < size(); ++i) {
    const Eigen::Array2f position = positions.row(i);
    if (mask(int(position.y()), int(position.x()))) {
      reliability[i] = kLeastReliability;
    } else {
      first = first.min(position - kSpacing / 2), last = last.max(position + kSpacing / 2);
    }
  }
  for (int i = 0; i < size(); ++i) {
    const Eigen::Array2f position = positions.row(i);
    margin[i] =
        ((position - first).min(last - position) / (last - first).abs()).max(0.f).minCoeff();
  }
}

Terms terms_at(const Centred& frame, const Vectors& positions) {
  Terms terms(positions.rows(), 6);
  for (int i = 0; i < terms.rows(); ++i) {
    const float x = frame.x(positions(i, 0)), y = frame.y(positions(i, 1));
    terms.row(i) << 1, x, y, x * x, x * y, y * y;
  }
  return terms;
}

Eigen::MatrixXf fit_quadratics(const Terms& terms, const Eigen::Ref<const Eigen::MatrixXf>& values,
                               const Eigen::ArrayXf& weights, float stiffness) {
  constexpr double kRidge = 1e-5;
  Eigen::Matrix<double, 6, 6> normal;
  Eigen::MatrixXd right(6, values.cols());
  Eigen::VectorXf weighted(terms.rows());
  for (int i = 0; i < 6; ++i) {
    weighted = terms.col(i).cwiseProduct(weights.matrix());
    for (int j = 0; j <= i; ++j) normal(j, i) = normal(i, j) = weighted.dot(terms.col(j));
    for (int j = 0; j < values.cols(); ++j) right(i, j) = weighted.dot(values.col(j));
  }
  const double total = normal(0, 0);
  for (int i = 1; i < 6; ++i) normal(i, i) += total * (i < 3 ? kRidge : kRidge + stiffness);
  return normal.ldlt().solve(right).cast<float>();
}

Quadratic to_quadratic(const Eigen::Ref<const Eigen::VectorXf>& terms) {
  Quadratic quadratic;
  std::copy_n(terms.data(), 6, quadratic.terms.begin());
  return quadratic;
}

}  // namespace vseg
