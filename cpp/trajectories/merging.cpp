#include "trajectories/merging.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "image/fast_math.h"
#include "trajectories/statistics.h"

namespace vseg {
namespace {

// The log-odds that two pieces are one body are a weighted sum of the logs of these measures. The
// weights began as a logistic regression on the merges that the benchmarks call for.
constexpr float kBias = 8.15f;
constexpr float kLinkWeight = 1.05f;      // their normalised cut in the preference graph
constexpr float kTransferWeight = -0.7f;  // how much worse one fits a motion than its owner does
constexpr float kStrainWeight = -3;       // how much worse both fit one motion than their own
constexpr float kReliefWeight = 0.65f;    // the flatter one's depth: two planes often pass as rigid
constexpr float kNoiseWeight = -0.8f;     // the noisier one's drift, which may hide a difference
constexpr float kSampleWeight = -1.45f;   // the tracks in all pieces: more make a gap more telling

// Tracks beyond the sample count too, up to this factor: dense ones blur the gaps between objects.
constexpr float kMaxCrowding = 5;
constexpr float kLeastLink = 2e-3f;     // so that rigidity alone can join pieces that lie far apart
constexpr float kUnknownLogDrift = -3;  // for pieces that never share a frame: a poor fit

// Where neither piece shows any relief, depth is no excuse, and a poor transfer counts more.
constexpr float kClearRelief = 1.2f, kHarmlessTransfer = 2, kFlatTransferGain = 2;

// A tracker's errors add up along a track, and strain even a true body. Where they are independent
// from frame to frame, a little strain already proves a second motion.
constexpr float kWanderOfTrackers = 0.6f, kWanderOfNoise = 0.3f;  // log of drift over jitter
constexpr int kLeastWanderSteps = 4;
constexpr float kChanceStrain = 8;  // in the sum over the tracks
constexpr float kSlightStrain = 0.05f, kTellingStrain = 0.4f, kTellingStrainOdds = -6;

struct Piece {
  Members members;
  std::vector<TrackFit> fits;  // of every track, to this piece's motion
  float log_drift;             // of its own members
  float log_relief;            // of the factor by which that would grow if they lay in a plane
};

// The mean over those of the listed tracks that share a step with the body.
float mean_log_drift(const std::vector<TrackFit>& fits, const Members& tracks) {
  float sum = 0;
  int count = 0;
  for (const int track : tracks) {
    if (fits[track].steps > 0) sum += fast_log(fits[track].drift), ++count;
  }
  return count > 0 ? sum / count : kUnknownLogDrift;
}

// From 0 where the tracks' errors add up like a tracker's, to 1 where they are independent.
float independence(const std::vector<Piece>& pieces) {
  std::vector<float> wanders;
  for (const Piece& piece : pieces) {
    for (const int track : piece.members) {
      const TrackFit& fit = piece.fits[track];
      // Errors near the floor are too small to tell.
      const float wander = fit.steps < kLeastWanderSteps
                               ? kWanderOfTrackers
                               : fast_log(fit.drift / fit.jitter) + kResidualFloor / fit.jitter;
      wanders.push_back(wander);
    }
  }
  return ramp(quantile(wanders, 0.5), kWanderOfTrackers, kWanderOfNoise);
}

Members joined(Members first, const Members& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

class Merger {
 public:
  Merger(const Views& views, const KeyFrames& keys, const Pieces& pieces, float crowding)
      : views_(views),
        keys_(keys),
        all_(views, keys.frames, indices(views[0].size())),
        links_(pieces.links),
        alive_(indices(links_.size())),
        strains_(alive_.size() * alive_.size()) {
    float tracks = 0;
    for (const Members& members : pieces.members) {
      pieces_.push_back(fit_piece(members));
      tracks += members.size();
    }
    bias_ = kBias + kSampleWeight * std::log(tracks * clamp(crowding, 1, kMaxCrowding));
    independence_ = independence(pieces_);
  }

  int count() const { return int(alive_.size()); }

  // Merges the likeliest pair, unless its log-odds are below `least_odds`.
  bool merge_best(float least_odds) {
    struct Pair {
      float odds;
      int first, second;
    };
    std::vector<Pair> pairs;
    for (const int first : alive_) {
      for (const int second : alive_) {
        if (first < second) pairs.push_back({odds_if_rigid(first, second), first, second});
      }
    }
    std::stable_sort(pairs.begin(), pairs.end(), [](Pair a, Pair b) { return a.odds > b.odds; });
    // Strain takes a joint fit and only lowers the odds, so most pairs never need it.
    std::optional<Pair> best;
    for (Pair pair : pairs) {
      if (pair.odds < least_odds) break;
      pair.odds += odds_from_strain(pair.first, pair.second);
      if (pair.odds >= least_odds) least_odds = pair.odds, best = pair;
    }
    if (best) merge(best->first, best->second);
    return best.has_value();
  }

  std::vector<Members> bodies() const {
    std::vector<Members> result;
    for (const int piece : alive_) result.push_back(pieces_[piece].members);
    return result;
  }

 private:
  RigidBody fit(const Members& members) const {
    return {Steps(views_, keys_.frames, members), keys_.memory};
  }

  Piece fit_piece(const Members& members) const {
    const RigidBody body = fit(members);
    const Members places = indices(int(members.size()));
    const float own = mean_log_drift(body.member_fits(), places) + std::log(body.overfit());
    std::vector<TrackFit> flattened = body.member_fits();
    for (TrackFit& fit : flattened) {
      fit.drift += fit.depth * fit.parallax;
      if (fit.steps == 1) fit.drift /= 2;  // the depth takes up one of two coordinates' noise
    }
    return {members, body.fit(all_), own, mean_log_drift(flattened, places) - own};
  }

  float odds_if_rigid(int first, int second) const {
    const Piece &a = pieces_[first], &b = pieces_[second];
    const float link = links_[first][second];
    const float cut = link > 0 ? link / links_.degree(first) + link / links_.degree(second) : 0;
    const float transfer = std::min(mean_log_drift(a.fits, b.members) - b.log_drift,
                                    mean_log_drift(b.fits, a.members) - a.log_drift);
    const float flatness = ramp(std::max(a.log_relief, b.log_relief), kClearRelief, 0);
    return bias_ + kLinkWeight * std::log(cut + kLeastLink) +
           kTransferWeight * (transfer + kFlatTransferGain * flatness *
                                             std::max(transfer - kHarmlessTransfer, 0.f)) +
           kReliefWeight * std::min(a.log_relief, b.log_relief) +
           kNoiseWeight * std::max(a.log_drift, b.log_drift);
  }

  float odds_from_strain(int first, int second) {
    std::optional<float>& known = strains_[first * pieces_.size() + second];
    if (known) return *known;
    const RigidBody body = fit(joined(pieces_[first].members, pieces_[second].members));
    float strain = 0;
    int start = 0;
    for (const Piece* piece : {&pieces_[first], &pieces_[second]}) {
      Members places = indices(int(piece->members.size()));
      for (int& place : places) place += start;
      start += int(places.size());
      const float joint = mean_log_drift(body.member_fits(), places) + std::log(body.overfit());
      strain += places.size() * std::max(joint - piece->log_drift, 0.f);
    }
    const float telling = ramp((strain - kChanceStrain) / start, kSlightStrain, kTellingStrain);
    known = kStrainWeight * strain / start + kTellingStrainOdds * independence_ * telling;
    return *known;
  }

  void merge(int kept, int dropped) {
    pieces_[kept] = fit_piece(joined(pieces_[kept].members, pieces_[dropped].members));
    alive_.erase(std::find(alive_.begin(), alive_.end(), dropped));
    std::vector<int> labels = indices(links_.size());
    labels[dropped] = kept;
    links_ = links_.collapsed(labels, links_.size());
    for (const int other : alive_) {
      strains_[std::min(kept, other) * pieces_.size() + std::max(kept, other)].reset();
    }
  }

  const Views& views_;
  const KeyFrames& keys_;
  const Steps all_;
  Graph links_;
  std::vector<Piece> pieces_;
  std::vector<int> alive_;
  std::vector<std::optional<float>> strains_;  // [piece][later piece], as log-odds
  float bias_, independence_;
};

}  // namespace

KeyFrames::KeyFrames(int frame_count, int track_length, int steps) {
  const float stride = std::max(std::round((track_length - 1.f) / steps), 1.f);
  const int count = std::max(int(std::round((frame_count - 1) / stride)), 1);
  for (int i = 0; i <= count; ++i) frames.push_back(((frame_count - 1) * i + count / 2) / count);
  memory = track_length / stride;
}

std::vector<Members> merge_pieces(const Views& views, const KeyFrames& keys, const Pieces& pieces,
                                  float crowding, int count) {
  Merger merger(views, keys, pieces, crowding);
  while (merger.count() > std::max(count, 1) && merger.merge_best(count > 0 ? -INFINITY : 0))
    continue;
  return merger.bodies();
}

}  // namespace vseg
