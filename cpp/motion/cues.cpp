#include "motion/cues.h"

#include "image/filters.h"
#include "image/simd.h"
#include "image/warp.h"

namespace vseg {
namespace {

constexpr int kNearbyReach = 32;         // half-size pixels
constexpr float kErrorGrowth = 0.02f;    // share of the speed by which even good flow misses
constexpr float kAssumedChange = 0.3f;   // share of the speed, where there is one neighbour only
constexpr float kLongestRoundTrip = 10;  // pixels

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

Cues measure_cues(const Comparison& previous, const Comparison& next, int frames,
                  const CueOptions& options) {
  const int height = next.speed.height(), width = next.speed.width(), size = height * width;
  Cues cues = Cues::unset(height, width);
  Image<float> explained(height, width), differing(height, width);
  vectorised([&, o = options] {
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
    const float precision = o.flow_precision / o.sensitivity, pace = o.sensitivity / frames;
    float *out = &cues[0], *explained_speeds = &explained[0], *differing_speeds = &differing[0];
    VSEG_INDEPENDENT
    for (int i = 0; i < size; ++i) {
      const float speed = speeds(i).mean(), error = background_errors(i).mean();
      explained_speeds[i] = explained_speed(speed, flow_errors(i).mean(), error);
      differing_speeds[i] = explained_speed(speed, 0, error);

      const float gain = (background_errors(i).least() + 1) / (flow_errors(i).least() + 1);
      const float miss = std::min(round_trips(i).mean(), kLongestRoundTrip) + kErrorGrowth * speed;
      const float change =
          assumed_change * speed + std::sqrt(square(after[2 * i] - before[2 * i]) +
                                             square(after[2 * i + 1] - before[2 * i + 1]));
      const auto log_speed_over = [&](float doubt) {
        return fast_log((speed + precision) / (doubt + precision));
      };
      const float dx = (before[2 * i] + after[2 * i]) / 2;
      const float dy = (before[2 * i + 1] + after[2 * i + 1]) / 2;
      const float unexplained = std::min(speed / std::sqrt(dx * dx + dy * dy + 1e-6f), 1.f);
      const float log_gain = clamp(fast_log(gain), -1, 2);
      float* cue = out + kCueCount * i;
      cue[kMoving] = cue[kStirring] = cue[kPadding] = 0;
      // Flow that parallax explains fits the colours well, and yet shows no mover.
      cue[kGain] = std::min(log_gain, unexplained * log_gain);
      cue[kConsistency] = log_speed_over(miss) + o.steadiness_weight * log_speed_over(change);
      cue[kTravelX] = pace * unexplained * dx;
      cue[kTravelY] = pace * unexplained * dy;
      cue[kWeight] = 1;
    }

    const float noise = o.noise_multiple * (quantile(differing, 0.5f) + o.flow_precision);
    const float fastest = std::min(o.nearby_share * quantile(explained, 0.99f), o.plain_speed);
    const float least_bar = std::max(noise, fastest);
    const Image<float> nearby = nearby_peak(explained, kNearbyReach);
    for (int i = 0; i < size; ++i) {
      const float ratio =
          o.sensitivity * explained[i] / std::max(least_bar, o.nearby_share * nearby[i]);
      out[kCueCount * i + kMoving] = saturate(ratio);
      out[kCueCount * i + kStirring] = saturate(o.sensitivity * differing[i] / noise);
    }
  });
  return cues;
}

std::vector<Cues> add_along_flow(const std::vector<CueView>& cues, CueView neighbour,
                                 const Comparison& link, const CueOptions& options) {
  const int height = neighbour.height, width = neighbour.width;
  std::vector<Cues> sums(cues.size());
  for (Cues& each : sums) each = Cues::unset(height, width);
  RowWarp warp(height, width);
  std::vector<float> carried_row(width * kCueCount), kept_row(width);
  vectorised([&, o = options, width, carried = carried_row.data(), kept = kept_row.data()] {
    for (int y = 0; y < height; ++y) {
      const float* round_trip = &link.round_trip(y, 0);
      warp.aim(y, link.flow.view().row(y));
      warp.sample(neighbour, carried);
      for (int x = 0; x < width; ++x) {
        kept[x] = o.fade / (1 + square(round_trip[x] / o.half_round_trip));
      }
      for (std::size_t k = 0; k < cues.size(); ++k) {
        const float* own = cues[k].row(y);
        float* row = sums[k].view().row(y);
        for (int x = 0; x < width; ++x) {
#pragma omp simd
          for (int i = x * kCueCount; i < (x + 1) * kCueCount; ++i)
            row[i] = own[i] + kept[x] * carried[i];
        }
      }
    }
  });
  return sums;
}

}  // namespace vseg
