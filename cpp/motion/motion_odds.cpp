#include "motion/motion_odds.h"

#include "image/filters.h"
#include "image/simd.h"
#include "labelling/barrier.h"
#include "motion/restless.h"

namespace vseg {
namespace {

// Weights in log-odds, tuned on the DAVIS clips, whole, cropped and composed.
constexpr float kBias = 1.6f;
constexpr float kMovingWeight = 0.7f;
constexpr float kGainWeight = 2;
constexpr float kSolidityWeight = 1;
constexpr float kBarrierWeight = 1.6f;
constexpr float kRestlessWeight = 7;

constexpr float kDoubt = 0.02f;        // of any cue kMoving
constexpr float kMostGain = 0.7f;      // more only shows more texture
constexpr float kEmptyWeight = 0.05f;  // frames of "nothing moves" that every sum starts with

// Footage differs in how solid its objects look, so each pixel is held to the frame's best.
constexpr float kLeastBestSolidity = 1.3f;
constexpr float kLooseGap = 1.5f;  // below the best, at which a pixel is not solid at all
constexpr float kFullyStirring = 0.67f;

// Clean flow that gets somewhere, in pixels over the frames that the sums hold.
constexpr float kSteadyOdds = 2.5f;
constexpr float kLeastCleanShare = 0.5f;
constexpr float kFullCleanShare = 0.85f;
constexpr float kLeastTravel = 2.5f;
constexpr float kFullTravel = 5;

// A pixel that no colour barrier parts from the still edge of the frame is likely background.
constexpr float kBarrierFloor = 10;  // Lab units, as is the next
constexpr float kFullBarrier = 100;
constexpr float kBarrierShare = 1.2f;  // of the movers' mean barrier: enough in dull footage

Image<float> mean_of(CueView sums, Cue cue) {
  Image<float> mean(sums.height, sums.width);
  for (int i = 0; i < sums.size(); ++i) {
    mean[i] = sums.pixel(i)[cue] / (sums.pixel(i)[kWeight] + kEmptyWeight);
  }
  return mean;
}

float best_solidity(FloatView solidity, FloatView moving) {
  Image<float> of_movers(moving.height, moving.width);
  for (int i = 0; i < moving.size(); ++i) of_movers[i] = solidity[i] * ramp(moving[i], 0, 0.5f);
  return std::max(highest_patch(of_movers), kLeastBestSolidity);
}

Image<float> restless_area(CueView sums, FloatView solidity, float best) {
  Image<float> stirring = mean_of(sums, kStirring), solid(sums.height, sums.width);
  for (int i = 0; i < sums.size(); ++i) {
    stirring[i] = ramp(stirring[i], 0, kFullyStirring);
    solid[i] = ramp(solidity[i], best - kLooseGap, best);
  }
  return restless_background(stirring, solid);
}

// From near 0 to 1: how far colour sets each pixel off from the still edge of the frame.
Image<float> distinctness(ColourView lab, FloatView moving) {
  const Image<float> near_mover = box_max(moving, 2);
  Image<std::uint8_t> seeds(moving.height, moving.width);
  const auto seed = [&](int y, int x) { seeds(y, x) = near_mover(y, x) < 0.5f; };
  for (int y = 0; y < moving.height; ++y) seed(y, 0), seed(y, moving.width - 1);
  for (int x = 0; x < moving.width; ++x) seed(0, x), seed(moving.height - 1, x);
  Image<float> barrier = barrier_distance(halve(lab), seeds);

  int total = kBarrierFloor, movers = 1;
  for (int i = 0; i < moving.size(); ++i) {
    const int moves = moving[i] > 0.6f;
    total += moves * int(barrier[i]), movers += moves;
  }
  const float full = std::min(kFullBarrier, kBarrierFloor + kBarrierShare * total / movers);
  for (float& value : barrier.view()) value = std::min((value + kBarrierFloor) / full, 1.f);
  return barrier;
}

}  // namespace

MotionOdds motion_odds(CueView sums, ColourView lab) {
  return vectorised([&] {
    const Image<float> moving = mean_of(sums, kMoving), gain = mean_of(sums, kGain);
    const Image<float> solidity = mean_of(sums, kSolidity), distinct = distinctness(lab, moving);
    const float best = best_solidity(solidity, moving);
    const Image<float> restless = restless_area(sums, solidity, best);
    Image<float> odds(sums.height, sums.width), travel(sums.height, sums.width);
    VSEG_INDEPENDENT
    for (int i = 0; i < sums.size(); ++i) {
      odds[i] = kBias + kMovingWeight * fast_log((moving[i] + kDoubt) / (1 - moving[i] + kDoubt)) +
                kGainWeight * std::min(gain[i], kMostGain) +
                kSolidityWeight * std::min(solidity[i] - best, 0.f) +
                kBarrierWeight * fast_log(distinct[i]) - kRestlessWeight * restless[i];
    }
    // The terms above favour the frame's fastest movers. A slow one has its own way to count.
    const Image<float> clean = box_mean(mean_of(sums, kClean), 1);
    for (int i = 0; i < sums.size(); ++i) {
      travel[i] = std::sqrt(square(sums.pixel(i)[kTravelX]) + square(sums.pixel(i)[kTravelY]));
      const float steady = ramp(clean[i], kLeastCleanShare, kFullCleanShare) *
                           ramp(travel[i], kLeastTravel, kFullTravel);
      odds[i] += steady * (1 - restless[i]) * std::max(kSteadyOdds - odds[i], 0.f);
    }
    return MotionOdds{enlarge(odds, 2, lab.height, lab.width), moving, travel};
  });
}

}  // namespace vseg
