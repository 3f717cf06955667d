#include "thirde/prediction.h"

#include <Eigen/LU>
#include <cmath>

#include "thirde/density.h"

namespace vseg::thirde {
namespace {

// Squared pixels: the Kalman filter's noise of a measured box, of a change of speed or size per
// frame, and its doubt about the first speed.
constexpr float kMeasurementNoise = 4.f;
constexpr float kProcessNoise = 1.f;
constexpr float kFirstSpeedVariance = 100.f;
// A shape whose variances along its axes differ by less than this factor has no reliable axes.
constexpr float kRoundShape = 1.5f;
// No object grows or shrinks by more than this factor between frames.
constexpr float kLargestZoom = 1.1f;
constexpr float kPi = 3.14159265f;

// The warp that is `linear` about `from` and takes that point to `to`.
Warp warp_between(const Eigen::Vector2f& from, const Eigen::Vector2f& to,
                  const Eigen::Matrix2f& linear = Eigen::Matrix2f::Identity()) {
  Warp warp;
  warp << linear, to - linear * from;
  return warp;
}

class CopyPredictor : public Predictor {
  Warp predict(const PixelList&, const Cues&) override { return Warp::Identity(); }
};

// Least squares on the flow. The variance floor turns it into a shift for tiny or thin regions.
class AffinePredictor : public Predictor {
  Warp predict(const PixelList& pixels, const Cues& cues) override {
    Points samples(pixels.size(), 4);
    samples.leftCols(2) = positions_of(pixels, cues.flow.width);
    for (std::size_t i = 0; i < pixels.size(); ++i) {
      samples(i, 2) = cues.flow.pixel(pixels[i])[0];
      samples(i, 3) = cues.flow.pixel(pixels[i])[1];
    }
    const Gaussian joint = Gaussian::fit(samples);
    const Eigen::Matrix4f covariance = joint.covariance();
    const Eigen::Vector2f centre = joint.mean().head<2>();
    const Eigen::Matrix2f slope =
        covariance.bottomLeftCorner<2, 2>() * covariance.topLeftCorner<2, 2>().inverse();
    return warp_between(centre, centre + joint.mean().tail<2>(),
                        Eigen::Matrix2f::Identity() + slope);
  }
};

// The state is the box's centre, its speed and its size. The matrices never couple x with y or the
// centre with the size, so the filter runs as those parts, with x and y sharing their covariance.
class KalmanPredictor : public Predictor {
  Warp predict(const PixelList& pixels, const Cues& cues) override {
    const Rect box = box_around(pixels, cues.flow.width);
    const Eigen::Vector2f centre((box.left + box.right() - 1) / 2.f,
                                 (box.top + box.bottom() - 1) / 2.f);
    const Eigen::Vector2f size(box.width, box.height);
    if (started_) {
      correct(centre, size);
    } else {
      motion_ << centre, Eigen::Vector2f::Zero();
      size_ = size;
      started_ = true;
    }
    const Eigen::Matrix2f transition{{1, 1}, {0, 1}};
    const Eigen::Matrix2f acceleration{{0.25f, 0.5f}, {0.5f, 1}};
    motion_ = motion_ * transition.transpose();
    covariance_ = transition * covariance_ * transition.transpose() + kProcessNoise * acceleration;
    size_variance_ += kProcessNoise;
    const Eigen::Vector2f zoom =
        size_.cwiseQuotient(size).cwiseMin(kLargestZoom).cwiseMax(1 / kLargestZoom);
    return warp_between(centre, motion_.col(0), zoom.asDiagonal());
  }

  void correct(const Eigen::Vector2f& centre, const Eigen::Vector2f& size) {
    const Eigen::Vector2f gain = covariance_.col(0) / (covariance_(0, 0) + kMeasurementNoise);
    motion_ += ((centre - motion_.col(0)) * gain.transpose()).eval();
    covariance_ -= (gain * covariance_.row(0)).eval();
    const float size_gain = size_variance_ / (size_variance_ + kMeasurementNoise);
    size_ += size_gain * (size - size_);
    size_variance_ *= 1 - size_gain;
  }

  bool started_ = false;
  Eigen::Matrix2f motion_;  // columns: centre and speed
  Eigen::Matrix2f covariance_{{kMeasurementNoise, 0}, {0, kFirstSpeedVariance}};
  Eigen::Vector2f size_;
  float size_variance_ = kMeasurementNoise;
};

// The coordinate system of a shape's second moments.
struct Axes {
  Eigen::Vector2f centre;
  float angle, major, minor;  // radians, and the variances along the axes

  Axes(const PixelList& pixels, int width) {
    const Gaussian shape = Gaussian::fit(positions_of(pixels, width));
    const Eigen::Matrix2f moments = shape.covariance();
    const float half_difference = (moments(0, 0) - moments(1, 1)) / 2;
    const float radius = std::hypot(half_difference, moments(0, 1));
    centre = shape.mean();
    angle = std::atan2(moments(0, 1), half_difference) / 2;
    major = moments.trace() / 2 + radius;
    minor = moments.trace() / 2 - radius;
  }

  bool round() const { return major < kRoundShape * minor; }
};

Eigen::Matrix2f rotation(float angle) {
  return Eigen::Matrix2f{{std::cos(angle), -std::sin(angle)}, {std::sin(angle), std::cos(angle)}};
}

// Into the object's old coordinate system and out of its new one. Unlike the thesis's Hotelling
// transform, it scales with the object, and turns the short way so that the axes cannot flip.
class InteractingPredictor : public Predictor {
  Warp predict(const PixelList& pixels, const Cues& cues) override {
    if (!cues.located) return Warp::Identity();
    const Axes before(pixels, cues.flow.width), after(*cues.located, cues.flow.width);
    const float area_ratio = std::sqrt(after.major * after.minor / (before.major * before.minor));
    const float zoom = std::clamp(std::sqrt(area_ratio), 1 / kLargestZoom, kLargestZoom);
    const float turn =
        before.round() || after.round() ? 0 : std::remainder(after.angle - before.angle, kPi);
    return warp_between(before.centre, after.centre, zoom * rotation(turn));
  }
};

}  // namespace

std::unique_ptr<Predictor> make_predictor(Prediction prediction) {
  if (prediction == Prediction::kAffine) return std::make_unique<AffinePredictor>();
  if (prediction == Prediction::kKalman) return std::make_unique<KalmanPredictor>();
  if (prediction == Prediction::kInteracting) return std::make_unique<InteractingPredictor>();
  return std::make_unique<CopyPredictor>();
}

}  // namespace vseg::thirde
