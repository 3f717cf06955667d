#include "evidence/motion_odds.h"

#include "common/filters.h"
#include "common/simd.h"
#include "evidence/restless.h"
#include "masks/barrier.h"

namespace vseg {
namespace {

// Weights in log-odds, tuned on the DAVIS clips, whole, cropped and composed.
constexpr float kBias = 1.6f;
constexpr float kMovingWeight = 0.7f;
constexpr float kGainWeight = 2;
constexpr float kSolidityWeight = 1;
constexpr float kBarrierWeight = 1.6f;
constexpr float kTravelWeight = 0;
constexpr float kRestlessWeight = 6;
constexpr float kLooseGap = 1.5f;
constexpr float kSolid = 2.9f;
constexpr float kStandardShare = 0.75f;
constexpr float kBarrierShare = 1.2f;
constexpr float kMostGain = 0.7f;
constexpr float kStirringWeight = 0;
constexpr float kFullTravel = 4;

constexpr float kDoubt = 0.02f;        // of any cue kMoving
constexpr float kEmptyWeight = 0.05f;  // frames of "nothing moves" that every sum starts with
// Solidity is judged against the frame's most solid mover, held within these bounds.
constexpr float kLeastSolid = 2;
constexpr float kMostSolid = 10;
// A pixel that no colour barrier parts from the still edge of the frame is likely background.
constexpr float kBarrierFloor = 10;  // Lab units, as is the next
constexpr float kFullBarrier = 100;

Image<float> mean_of(CueView sums, Cue cue) {
  Image<float> mean(sums.height, sums.width);
  for (int i = 0; i < sums.size(); ++i) {
    mean[i] = sums.pixel(i)[cue] / (sums.pixel(i)[kWeight] + kEmptyWeight);
  }
  return mean;
}

float solidity_standard(FloatView solidity, FloatView moving) {
  Image<float> of_movers(moving.height, moving.width);
  for (int i = 0; i < moving.size(); ++i) of_movers[i] = solidity[i] * std::min(2 * moving[i], 1.f);
  const Image<float> blocks = halve<float, 1>(halve<float, 1>(of_movers));
  return clamp(*std::max_element(blocks.view().begin(), blocks.view().end()), kLeastSolid,
               kMostSolid);
}

Image<float> barrier_from_still_edge(ColourView lab, FloatView moving) {
  const Image<float> near_mover = box_max(moving, 2);
  Image<std::uint8_t> seeds(moving.height, moving.width);
  const auto seed = [&](int y, int x) { seeds(y, x) = near_mover(y, x) < 0.5f; };
  for (int y = 0; y < moving.height; ++y) seed(y, 0), seed(y, moving.width - 1);
  for (int x = 0; x < moving.width; ++x) seed(0, x), seed(moving.height - 1, x);
  return barrier_distance(halve(lab), seeds);
}

}  // namespace

MotionOdds motion_odds(CueView sums, ColourView lab) {
  return vectorised([&] {
    const Image<float> moving = mean_of(sums, kMoving), gain = mean_of(sums, kGain);
    const Image<float> solidity = mean_of(sums, kSolidity);
    const Image<float> barrier = barrier_from_still_edge(lab, moving);
    const float standard = solidity_standard(solidity, moving);
    Image<float> stirring = mean_of(sums, kStirring), solid(sums.height, sums.width);
    for (int i = 0; i < sums.size(); ++i) {
      stirring[i] = std::min(1.5f * stirring[i], 1.f);
      solid[i] = ramp(solidity[i], standard - kLooseGap, standard);
    }
    const Image<float> restless = restless_background(stirring, solid);
    float parted_sum = kBarrierFloor, moving_sum = 1;
    for (int i = 0; i < sums.size(); ++i) {
      const float weight = ramp(moving[i], 0.4f, 0.8f);
      parted_sum += weight * barrier[i], moving_sum += weight;
    }
    const float full_barrier = std::min(kFullBarrier, kBarrierFloor + kBarrierShare * parted_sum / moving_sum);
    Image<float> odds(sums.height, sums.width), travel(sums.height, sums.width);
    for (int i = 0; i < sums.size(); ++i) {
      const float parted = std::min((barrier[i] + kBarrierFloor) / full_barrier, 1.f);
      travel[i] = std::sqrt(square(sums.pixel(i)[kTravelX]) + square(sums.pixel(i)[kTravelY]));
      odds[i] = kTravelWeight * fast_log(clamp(travel[i] / kFullTravel, 0.1f, 1)) + kBias +
                kMovingWeight * fast_log((moving[i] + kDoubt) / (1 - moving[i] + kDoubt)) +
                kGainWeight * std::min(gain[i], kMostGain) + kStirringWeight * (stirring[i] - 1) +
                kSolidityWeight * std::min(solidity[i] - kSolid - kStandardShare * (standard - kSolid), 0.f) +
                kBarrierWeight * fast_log(parted) - kRestlessWeight * restless[i];
    }
    return MotionOdds{enlarge(odds, 2, lab.height, lab.width), moving, travel};
  });
}

}  // namespace vseg
