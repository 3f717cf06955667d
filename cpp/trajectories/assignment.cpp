#include "trajectories/assignment.h"

#include <algorithm>
#include <cmath>

#include "image/fast_math.h"
#include "image/simd.h"
#include "trajectories/affine_em.h"
#include "trajectories/float_bits.h"
#include "trajectories/statistics.h"
#include "trajectories/views.h"

namespace vseg {
namespace {

constexpr int kChunk = 1024;  // tracks whose steps are held at a time

// A track's drift and depth follow Student's t distribution. Its errors are correlated, so a long
// track counts as no more than a few independent steps.
constexpr float kDegrees = 4, kMaxIndependentSteps = 4;
constexpr float kUnknownDrift = 1e-2f;  // squared radii, in frames that do not show the body
constexpr float kTemperature = 3;  // tempers the costs, which would make every label seem certain

// The prior falls with a power of the distance from the body's nearest member.
constexpr float kDistanceWeight = 1.5f;
constexpr float kNearDistance = 1e-3f, kFarDistance = 1e2f;  // squared radii

// An error marks an outlier if it exceeds a multiple of the body's own plus a constant, in squared
// radii. Real tracks may slip or slide, so only rough ones meet a low bar; and since few steps are
// rough by chance, that bar has a part that falls with the square of their number.
struct Bar {
  float ratio, constant;
  float over(float typical) const { return ratio * typical + constant; }
};
constexpr Bar kJitterBar{40, 3e-6f}, kShortJitterBar{1000, 1e-4f}, kDriftBar{300, 2e-3f};
// A false match can lie along its epipolar line, but at a depth that nothing else has.
constexpr float kOutlierDepth = 100, kOutlierParallax = 1e-2f;

// A body's motion, and where its members are.
class Body {
 public:
  Body(const Views& views, const KeyFrames& keys, const Members& members)
      : motion_(Steps(views, keys.frames, members), keys.memory), tracks_(keys.frames.size() - 1) {
    const Views own = select_tracks(views, members);
    for (std::size_t step = 0; step < tracks_.size(); ++step) {
      matches_.push_back(
          matches_between(own, keys.frames[step], keys.frames[step + 1], tracks_[step]));
      for (int& track : tracks_[step]) track = members[track];
    }
    std::vector<float> jitters;
    for (const TrackFit& fit : motion_.member_fits()) {
      if (fit.steps > 0) jitters.push_back(fit.jitter);
    }
    // Overfitting lowers the members' errors and raises those of all other tracks.
    const float allowance = square(motion_.overfit());
    typical_jitter_ = jitters.empty() ? 0 : allowance * quantile(jitters, 0.5);
    typical_drift_ = allowance * motion_.noise();
  }

  const RigidBody& motion() const { return motion_; }

  // The negative log-likelihood of a track that makes `steps` steps.
  float cost(const TrackFit& fit, int steps) const {
    const float noise = motion_.noise(), drift = fit.steps > 0 ? fit.drift : kUnknownDrift;
    const float count = std::min<float>(steps, kMaxIndependentSteps);
    return count * fast_log(noise) +
           (count + kDegrees / 2) * fast_log(1 + 2 * count * drift / noise / kDegrees) +
           (kDegrees + 1) / 2 * fast_log(1 + fit.depth / kDegrees) +
           fast_log(1 + fit.parallax / noise) / 2;
  }

  // The negative log-prior from the nearest member other than `track`, in place and displacement.
  float remoteness(int track, int step, const Steps::Block& block, int lane, float weight) const {
    const Matches& members = matches_[step];
    const int* tracks = tracks_[step].data();
    const float x = block.x[lane], y = block.y[lane], dx = block.dx[lane], dy = block.dy[lane];
    const float nearest = vectorised([&, x, y, dx, dy, weight, track] {
      // Unlike a minimum of floats, that of their bits vectorises; for these it is the same.
      std::int32_t least = bits_of(kFarDistance);
      for (int i = 0; i < members.size(); ++i) {
        const float distance = square(members.x[i] - x) + square(members.y[i] - y) +
                               weight * (square(members.dx[i] - dx) + square(members.dy[i] - dy));
        least = std::min(least, (bits_of(distance) | -int(tracks[i] == track)) & INT32_MAX);
      }
      return float_of(least);
    });
    return kDistanceWeight * fast_log(nearest + kNearDistance);
  }

  bool rejects(const TrackFit& fit, float leniency) const {
    if (fit.steps == 0) return false;
    const float jitter_bar = kJitterBar.over(typical_jitter_) +
                             kShortJitterBar.over(typical_jitter_) / square(fit.steps);
    return fit.jitter > leniency * jitter_bar ||
           fit.drift > leniency * kDriftBar.over(typical_drift_) ||
           (fit.depth > kOutlierDepth && fit.depth * fit.parallax > kOutlierParallax);
  }

 private:
  RigidBody motion_;
  std::vector<Matches> matches_;          // the members in each step
  std::vector<std::vector<int>> tracks_;  // the track of each of those
  float typical_jitter_, typical_drift_;
};

// For each step, what a difference in displacement counts against one in position.
std::vector<float> motion_weights(const Views& views, const KeyFrames& keys,
                                  const std::vector<Members>& bodies) {
  Members everyone;
  for (const Members& members : bodies)
    everyone.insert(everyone.end(), members.begin(), members.end());
  const Views sample = select_tracks(views, everyone);
  std::vector<float> weights;
  for (std::size_t step = 1; step < keys.frames.size(); ++step) {
    weights.push_back(
        motion_weight(matches_between(sample, keys.frames[step - 1], keys.frames[step], everyone)));
  }
  return weights;
}

}  // namespace

Clustering assign_tracks(const Views& views, const KeyFrames& keys,
                         const std::vector<Members>& members, float leniency) {
  std::vector<Body> bodies;
  for (const Members& own : members) bodies.emplace_back(views, keys, own);
  const std::vector<float> weights = motion_weights(views, keys, members);
  const int count = views[0].size();
  Clustering result{std::vector<int>(count, kNoGroup), std::vector<float>(count)};
  std::vector<float> costs(bodies.size());
  std::vector<int> seen;
  for (int first = 0; first < count; first += kChunk) {
    std::vector<int> tracks(std::min(kChunk, count - first));
    std::iota(tracks.begin(), tracks.end(), first);
    const Steps steps(views, keys.frames, tracks);
    std::vector<std::vector<TrackFit>> fits;
    for (const Body& body : bodies) fits.push_back(body.motion().fit(steps));

    for (int i = 0; i < steps.tracks(); ++i) {
      const int block = i / Steps::kLanes, lane = i % Steps::kLanes;
      seen.clear();
      for (int step = 0; step < steps.count(); ++step) {
        if (steps.at(block, step).seen[lane] > 0) seen.push_back(step);
      }
      if (seen.empty()) continue;
      for (std::size_t body = 0; body < bodies.size(); ++body) {
        costs[body] = bodies[body].cost(fits[body][i], int(seen.size()));
        for (const int step : {seen[seen.size() / 4], seen[seen.size() * 3 / 4]}) {
          costs[body] +=
              bodies[body].remoteness(tracks[i], step, steps.at(block, step), lane, weights[step]);
        }
      }
      const auto best = std::min_element(costs.begin(), costs.end()) - costs.begin();
      if (bodies[best].rejects(fits[best][i], leniency)) continue;
      float total = 0;
      for (const float cost : costs) total += std::exp((costs[best] - cost) / kTemperature);
      result.labels[tracks[i]] = int(best);
      result.confidence[tracks[i]] = 1 / total;
    }
  }
  return result;
}

}  // namespace vseg
