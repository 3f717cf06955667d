#include "trajectories/clustering/assignment.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "image/fast_math.h"
#include "image/simd.h"
#include "trajectories/affine_em.h"
#include "trajectories/clustering/rigid_body.h"
#include "trajectories/statistics.h"

namespace vseg {
namespace {

constexpr int kChunk = 1024;           // tracks whose steps are held at a time
constexpr int kMaxNeighbours = 16384;  // bounds the search for each unexplained track
constexpr float kTemperature = 3;  // tempers the costs, which would make every label seem certain
constexpr float kHopeless = 7 * kTemperature;  // cost beyond the best: a chance in a thousand
constexpr float kNearDistance = 1e-3f, kFarDistance = 1e2f;  // squared radii

// An early and a late one of a track's steps.
std::array<int, 2> probes(const std::vector<int>& steps) {
  return {steps[steps.size() / 4], steps[steps.size() * 3 / 4]};
}

// A body's motion, and where its members are.
class Body {
 public:
  Body(const Views& views, const KeyFrames& keys, const Members& members,
       const RigidOptions& options)
      : options_(options.assignment),
        motion_(Steps(views, keys, members), options.body),
        matches_(keys.matches(views, members)) {
    std::vector<float> jitters;
    for (const TrackFit& fit : motion_.member_fits()) {
      if (fit.steps > 0) jitters.push_back(fit.jitter);
    }
    // Overfitting lowers the members' errors and raises those of all other tracks.
    if (!jitters.empty()) jitter_ += square(motion_.overfit()) * quantile(jitters, 0.5);
  }

  const RigidBody& motion() const { return motion_; }

  // The negative log-likelihood of a track that makes `steps` steps.
  float cost(const TrackFit& fit, int steps) const {
    const float noise = motion_.noise(), drift = fit.steps > 0 ? fit.drift : kPoorDrift;
    const float degrees = options_.degrees, count = std::min<float>(steps, degrees);
    return count * fast_log(noise) +
           (count + degrees / 2) * fast_log(1 + 2 * count * drift / noise / degrees) +
           (degrees + 1) / 2 * fast_log(1 + fit.depth / degrees) +
           fast_log(1 + fit.parallax / noise) / 2;
  }

  // The negative log-prior from the nearest other member, in place and displacement.
  float distance_cost(const Match& match, int step, float weight) const {
    const TrackMatches& members = matches_[step];
    const int i = members.nearest(match, weight);
    const float distance =
        i < 0 ? kFarDistance
              : members.squared_gap(i, match) + weight * members.squared_slip(i, match);
    return options_.distance_power * fast_log(1 + std::min(distance, kFarDistance) / kNearDistance);
  }

  bool explains(const TrackFit& fit) const {
    if (fit.steps == 0) return true;
    const float ratio = options_.error_ratio + options_.short_error_ratio / square(fit.steps);
    return fit.jitter <= ratio * jitter_ &&
           (fit.depth <= options_.outlier_depth || fit.depth * fit.parallax <= kPoorDrift);
  }

 private:
  AssignmentOptions options_;
  RigidBody motion_;
  std::vector<TrackMatches> matches_;  // the members in each step
  float jitter_ = kResidualFloor;
};

// Whether each of `tracks` moves like its nearest neighbour, as on a limb and unlike a lost track.
std::vector<bool> are_coherent(const Views& views, const KeyFrames& keys, const Members& tracks,
                               const std::vector<float>& errors, float share) {
  std::vector<bool> coherent(tracks.size());
  // The matches of a single pair of frames go wrong in bunches, on patterns that repeat.
  if (tracks.empty() || views.size() == 2) return coherent;
  const Steps steps(views, keys, tracks);
  const auto everyone = keys.matches(views, indices(views[0].size()));
  std::vector<int> seen;
  vectorised([&] {
    for (int i = 0; i < steps.tracks(); ++i) {
      steps.steps_of(i, seen);
      float slip = 0;
      for (const int step : probes(seen)) {
        const TrackMatches& others = everyone[step];
        const Match match = steps.match(i, step);
        const int nearest = others.nearest(match, 0, 0, std::min(others.size(), kMaxNeighbours));
        slip = std::max(slip, nearest < 0 ? INFINITY : others.squared_slip(nearest, match));
      }
      coherent[i] = slip < share * errors[i];
    }
  });
  return coherent;
}

}  // namespace

Assignment assign_tracks(const Views& views, const KeyFrames& keys, const Members& tracks,
                         const std::vector<Members>& members, const RigidOptions& options) {
  std::vector<Body> bodies;
  Members everyone;
  for (const Members& own : members) {
    bodies.emplace_back(views, keys, own, options);
    everyone.insert(everyone.end(), own.begin(), own.end());
  }
  std::vector<float> weights;
  for (const Matches& step : keys.matches(views, everyone)) weights.push_back(motion_weight(step));

  const int count = views[0].size();
  Assignment result{{std::vector<int>(count, kNoGroup), std::vector<float>(count)}, {}};
  Members unexplained;
  std::vector<float> costs(bodies.size()), errors;
  std::vector<int> seen;
  for (auto first = tracks.begin(), last = first; first != tracks.end(); first = last) {
    last += std::min<std::ptrdiff_t>(kChunk, tracks.end() - first);
    const Steps steps(views, keys, {first, last});
    std::vector<std::vector<TrackFit>> fits;
    for (const Body& body : bodies) fits.push_back(body.motion().fit(steps));
    vectorised([&] {
      for (int i = 0; i < steps.tracks(); ++i) {
        steps.steps_of(i, seen);
        if (seen.empty()) continue;
        for (std::size_t body = 0; body < bodies.size(); ++body) {
          costs[body] = bodies[body].cost(fits[body][i], int(seen.size()));
        }
        const auto add_prior = [&](std::size_t body) {
          for (const int step : probes(seen)) {
            costs[body] += bodies[body].distance_cost(steps.match(i, step), step, weights[step]);
          }
        };
        // The search for the nearest member is slow, and a hopeless body needs none.
        const std::size_t likeliest = std::min_element(costs.begin(), costs.end()) - costs.begin();
        add_prior(likeliest);
        for (std::size_t body = 0; body < bodies.size(); ++body) {
          if (body != likeliest && costs[body] < costs[likeliest] + kHopeless) add_prior(body);
        }
        const auto best = std::min_element(costs.begin(), costs.end()) - costs.begin();
        float total = 0;
        for (const float cost : costs) total += fast_exp((costs[best] - cost) / kTemperature);
        result.labels[first[i]] = int(best);
        result.confidence[first[i]] = std::min(1 / total, 1.f);
        if (bodies[best].explains(fits[best][i])) continue;
        unexplained.push_back(first[i]);
        errors.push_back(fits[best][i].jitter);
      }
    });
  }
  const std::vector<bool> coherent =
      are_coherent(views, keys, unexplained, errors, options.assignment.coherence);
  for (std::size_t i = 0; i < unexplained.size(); ++i) {
    if (coherent[i]) {
      result.deforming.push_back(unexplained[i]);
    } else {
      result.labels[unexplained[i]] = kNoGroup;
      result.confidence[unexplained[i]] = 0;
    }
  }
  return result;
}

}  // namespace vseg
