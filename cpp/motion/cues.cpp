#include "motion/cues.h"

#include "image/filters.h"
#include "image/simd.h"
#include "image/warp.h"

namespace vseg {
namespace {

// Speed counts half where the flow explains this much Lab distance that the background does not.
constexpr float kHalfExplained = 2;
constexpr float kFlowPrecision = 0.1f;  // pixels
constexpr float kNoiseMultiple = 2.5f;  // of the frame's median speed: half way to moving
// Flow spills over an object's edge, so the bar rises to a share of the speed nearby.
constexpr float kNearbyShare = 0.3f;
constexpr int kNearbyReach = 32;  // half-size pixels
// The frame's fastest movers raise it too, but only up to a speed that is plain to see.
constexpr float kFastestShare = 0.3f;
constexpr float kPlainSpeed = 0.7f;  // pixels

// Solidity: how well the flow returns, and how steady it is from one frame to the next.
constexpr float kSteadinessWeight = 0.5f;
constexpr float kErrorGrowth = 0.02f;    // share of the speed by which even good flow misses
constexpr float kAssumedChange = 0.3f;   // share of the speed, where there is one neighbour only
constexpr float kLongestRoundTrip = 10;  // pixels
// Speed over the sum of those errors, and of the parallax that the camera's speed may leave.
constexpr float kLeastClean = 1.2f;
constexpr float kFullyClean = 2.5f;
constexpr float kParallaxLeft = 0.06f;
constexpr float kSlowSpeed = 1.2f;  // pixels; faster movers need no such help

constexpr float kFade = 0.93f;       // a frame
constexpr float kHalfRoundTrip = 2;  // pixels at which half of the neighbour's sums pass

// The two comparisons' values at one pixel. Where only one shares the background it gives both.
struct Pair {
  float first, second;

  // A pixel that is covered or uncovered looks like a mover to one neighbour only.
  float mean() const { return std::sqrt(first * second); }
  float least() const { return std::min(first, second); }
};

// One half at 1, and soon near 0 or 1 on either side.
float saturate(float ratio) { return 1 - 1 / (1 + ratio * ratio * ratio); }

}  // namespace

Cues measure_cues(const Comparison& previous, const Comparison& next, float sensitivity) {
  const int height = next.speed.height(), width = next.speed.width(), size = height * width;
  Cues cues(height, width);
  Image<float> explained(height, width), differing(height, width);
  vectorised([&] {
    const float *in_previous = &previous.shared[0], *in_next = &next.shared[0];
    const auto pairs = [&](Image<float> Comparison::* field) {
      return [=, first = &(previous.*field)[0], second = &(next.*field)[0]](int i) {
        const float a = first[i], b = second[i], balance = in_previous[i] - in_next[i];
        return Pair{balance < 0 ? b : a, balance > 0 ? a : b};
      };
    };
    const auto speeds = pairs(&Comparison::speed), round_trips = pairs(&Comparison::round_trip);
    const auto flow_errors = pairs(&Comparison::flow_error);
    const auto background_errors = pairs(&Comparison::background_error);
    const float *before = &previous.relative[0], *after = &next.relative[0];
    const float assumed_change = &previous == &next ? kAssumedChange : 0;
    const float precision = kFlowPrecision / sensitivity;
    const float least_error = precision / 2 + kParallaxLeft * next.camera_speed / sensitivity;
    float *out = &cues[0], *explained_speed = &explained[0], *differing_speed = &differing[0];
    VSEG_INDEPENDENT
    for (int i = 0; i < size; ++i) {
      const float speed = speeds(i).mean(), error = background_errors(i).mean();
      const float saved = std::max(error - flow_errors(i).mean(), 0.f);
      explained_speed[i] = speed * saved / (saved + kHalfExplained);
      differing_speed[i] = speed * error / (error + kHalfExplained);

      const float gain = (background_errors(i).least() + 1) / (flow_errors(i).least() + 1);
      const float miss = std::min(round_trips(i).mean(), kLongestRoundTrip) + kErrorGrowth * speed;
      const float change =
          assumed_change * speed + std::sqrt(square(after[2 * i] - before[2 * i]) +
                                             square(after[2 * i + 1] - before[2 * i + 1]));
      const auto log_speed_over = [&](float doubt) {
        return fast_log((speed + precision) / (doubt + precision));
      };
      out[kCueCount * i + kMoving] = out[kCueCount * i + kStirring] = 0;
      out[kCueCount * i + kGain] = clamp(fast_log(gain), -1, 2);
      out[kCueCount * i + kSolidity] =
          log_speed_over(miss) + kSteadinessWeight * log_speed_over(change);
      out[kCueCount * i + kClean] =
          ramp(speed / (miss + change + least_error), kLeastClean, kFullyClean) *
          (1 - ramp(speed, kSlowSpeed, 2 * kSlowSpeed));
      const float dx = (before[2 * i] + after[2 * i]) / 2;
      const float dy = (before[2 * i + 1] + after[2 * i + 1]) / 2;
      const float unexplained = std::min(speed / std::sqrt(dx * dx + dy * dy + 1e-6f), 1.f);
      out[kCueCount * i + kTravelX] = sensitivity * unexplained * dx;
      out[kCueCount * i + kTravelY] = sensitivity * unexplained * dy;
      out[kCueCount * i + kWeight] = 1;
    }

    const float noise = kNoiseMultiple * (quantile(differing, 0.5f) + kFlowPrecision);
    const float fastest = std::min(kFastestShare * quantile(explained, 0.99f), kPlainSpeed);
    const float least_bar = std::max(noise, fastest);
    const Image<float> nearby = nearby_peak(explained, kNearbyReach);
    for (int i = 0; i < size; ++i) {
      const float ratio =
          sensitivity * explained[i] / std::max(least_bar, kNearbyShare * nearby[i]);
      out[kCueCount * i + kMoving] = saturate(ratio);
      out[kCueCount * i + kStirring] = saturate(differing[i] / noise);
    }
  });
  return cues;
}

Cues add_along_flow(CueView cues, CueView neighbour, const Comparison& link) {
  Cues sums(cues.height, cues.width);
  RowWarp warp(cues.height, cues.width);
  std::vector<float> kept(cues.width);
  vectorised([&] {
    for (int y = 0; y < cues.height; ++y) {
      float* row = sums.view().row(y);
      const float *own = cues.row(y), *round_trip = &link.round_trip(y, 0);
      warp.aim(y, link.flow.view().row(y));
      warp.sample(neighbour, row);
      for (int x = 0; x < cues.width; ++x) {
        kept[x] = kFade / (1 + square(round_trip[x] / kHalfRoundTrip));
      }
      for (int x = 0; x < cues.width; ++x) {
#pragma omp simd
        for (int c = 0; c < kCueCount; ++c) {
          row[x * kCueCount + c] = own[x * kCueCount + c] + kept[x] * row[x * kCueCount + c];
        }
      }
    }
  });
  return sums;
}

}  // namespace vseg
