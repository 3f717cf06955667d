#include "trajectories/clustering/merging.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "image/fast_math.h"
#include "image/simd.h"
#include "trajectories/statistics.h"

namespace vseg {
namespace {

constexpr float kLeastSpacing = 1e-5f;  // squared radii: less than a pixel
constexpr float kLeastLink = 2e-3f;     // so that rigidity alone can join pieces that lie far apart
constexpr float kSlightTransfer = 0.5f, kSlightStrain = 0.1f;  // where their logarithms level off
constexpr float kWanderOfTrackers = 0.6f, kWanderOfNoise = 0.3f;  // log of drift over jitter
constexpr int kLeastWanderSteps = 4;

// The mean of the values that are known, or else `unknown`.
class Mean {
 public:
  void add(float value) {
    if (is_seen(value)) sum_ += value, ++count_;
  }
  float value_or(float unknown) const { return count_ > 0 ? sum_ / count_ : unknown; }

 private:
  float sum_ = 0;
  int count_ = 0;
};

float log_drift(const TrackFit& fit) { return fit.steps > 0 ? fast_log(fit.drift) : kUnseen; }

// The same if the track had no depth to take up its error. In a single step, depth also takes up
// the noise of one coordinate, and the geometric mean of the other's square is a quarter of both's.
float log_planar_drift(const TrackFit& fit) {
  const float drift = fit.drift + fit.depth * fit.parallax;
  return fit.steps > 0 ? fast_log(fit.steps == 1 ? drift / 4 : drift) : kUnseen;
}

// Of the body's members from `first` up to `end`, as if they had not been fitted.
float own_log_drift(const RigidBody& body, int first, int end) {
  Mean mean;
  for (int i = first; i < end; ++i) mean.add(log_drift(body.member_fits()[i]));
  return mean.value_or(std::log(kPoorDrift)) + std::log(body.overfit());
}

// Near 0 for a track whose errors are independent from frame to frame. Where they are too few or
// too small to tell, they are taken to add up like a tracker's.
float wander(const TrackFit& fit) {
  if (fit.steps < kLeastWanderSteps) return kWanderOfTrackers;
  return fast_log(fit.drift / fit.jitter) + kResidualFloor / fit.jitter;
}

// For each coordinate, the share of their range that lies between it and the nearer end.
std::vector<float> margins(const std::vector<float>& coordinates) {
  // A few stray tracks must not move the edge.
  const float low = quantile(coordinates, 0.01), high = quantile(coordinates, 0.99);
  std::vector<float> shares;
  for (const float value : coordinates) {
    shares.push_back(std::max(std::min(value - low, high - value), 0.f) / (high - low + 1e-9f));
  }
  return shares;
}

// The squared gap from a match to the nearest of `others`, and its squared slip over that.
struct Contact {
  float gap, shear;
};

std::vector<Contact> contacts(const Steps& all, const std::vector<int>& steps,
                              const Members& tracks, const std::vector<TrackMatches>& others) {
  std::vector<Contact> found;
  found.reserve(tracks.size());
  vectorised([&] {
    for (const int track : tracks) {
      if (steps[track] < 0) continue;
      const TrackMatches& matches = others[steps[track]];
      const Match match = all.match(track, steps[track]);
      const int nearest = matches.nearest(match);
      if (nearest < 0) continue;
      const float gap = matches.squared_gap(nearest, match) + kLeastSpacing;
      found.push_back({gap, (matches.squared_slip(nearest, match) + kResidualFloor) / gap});
    }
  });
  return found;
}

// The logs of the contacts' geometric means.
Contact mean_logs(const std::vector<Contact>& contacts) {
  Mean gap, shear;
  for (const Contact& each : contacts) gap.add(fast_log(each.gap)), shear.add(fast_log(each.shear));
  return {gap.value_or(0), shear.value_or(0)};
}

Members joined(Members first, const Members& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace

Merger::Merger(const Views& views, const KeyFrames& keys, Pieces pieces,
               const RigidOptions& options)
    : views_(views),
      keys_(keys),
      options_(options),
      all_(views, keys, indices(views[0].size())),
      links_(std::move(pieces.links)),
      alive_(indices(links_.size())),
      pairs_(alive_.size() * alive_.size()) {
  std::vector<float> xs, ys, wanders;
  std::vector<int> steps;
  for (int track = 0; track < all_.tracks(); ++track) {
    all_.steps_of(track, steps);
    middle_steps_.push_back(steps.empty() ? -1 : steps[steps.size() / 2]);
    const Match match = all_.match(track, std::max(middle_steps_.back(), 0));
    xs.push_back(match.x), ys.push_back(match.y);
  }
  margins_ = margins(xs), ys = margins(ys);
  for (std::size_t i = 0; i < ys.size(); ++i) margins_[i] = std::min(margins_[i], ys[i]);

  for (Members& members : pieces.members) {
    const RigidBody body = fit(fitted(members));
    for (const TrackFit& fit : body.member_fits()) wanders.push_back(wander(fit));
    Piece& piece = pieces_.emplace_back(describe(std::move(members), body));
    const Contact usual = mean_logs(contacts(all_, middle_steps_, piece.members, piece.matches));
    piece.log_spacing = usual.gap, piece.log_shear = usual.shear;
  }
  independence_ = ramp(quantile(wanders, 0.5), kWanderOfTrackers, kWanderOfNoise);
}

// The tracks are in random order, so the first few stand for all.
Members Merger::fitted(const Members& members) const {
  const float lives = (all_.count() + 1) / keys_.track_steps;
  const std::size_t most = std::size_t(options_.merging.support * std::max(lives, 1.f));
  return {members.begin(), members.begin() + std::min(members.size(), most)};
}

RigidBody Merger::fit(const Members& members) const {
  return {Steps(views_, keys_, members), options_.body};
}

Merger::Piece Merger::describe(Members members, const RigidBody& body) const {
  Piece piece{};
  piece.matches = keys_.matches(views_, members);
  piece.fits = body.fit(all_);
  piece.log_drift = own_log_drift(body, 0, int(body.member_fits().size()));
  Mean planar;
  for (const TrackFit& fit : body.member_fits()) planar.add(log_planar_drift(fit));
  piece.flatness = std::exp(-2 * std::max(planar.value_or(0) - piece.log_drift, 0.f));
  double squares = 0, count = 1e-9;
  for (const Matches& step : piece.matches) {
    squares += step.size() * (variance(step.x) + variance(step.y)), count += step.size();
  }
  piece.log_extent = float(std::log(squares / count + kLeastSpacing));
  std::vector<float> margins;
  margins.reserve(members.size());
  for (const int track : members) margins.push_back(margins_[track]);
  piece.margin = quantile(std::move(margins), 0.1);
  piece.members = std::move(members);
  return piece;
}

MergeCues Merger::quick_cues(const Piece& a, const Piece& b) const {
  // How much worse either one's tracks fit the other's motion, whichever is less.
  const auto transfer = [&](float (*measure)(const TrackFit&)) {
    const auto excess = [&](const Piece& tracks, const Piece& motion) {
      Mean mean;
      for (const int track : tracks.members) mean.add(measure(motion.fits[track]));
      return mean.value_or(std::log(kPoorDrift)) - tracks.log_drift;
    };
    return std::max(std::min(excess(a, b), excess(b, a)), 0.f);
  };
  const auto [fewer, more] = std::minmax({a.members.size(), b.members.size()});
  MergeCues cues{};
  cues[kBias] = 1;
  cues[kTransfer] = std::log1p(transfer(log_drift) / kSlightTransfer);
  cues[kFlatTransfer] = transfer(log_planar_drift) * std::min(a.flatness, b.flatness);
  cues[kSmallerSize] = std::log(float(fewer));
  cues[kLargerSize] = std::log(float(more));
  cues[kEnclosure] = std::max(a.margin, b.margin);
  cues[kUnlikeDensity] = std::abs(a.log_spacing - b.log_spacing);
  cues[kNarrowerExtent] = std::min(a.log_extent, b.log_extent);
  cues[kWiderExtent] = std::max(a.log_extent, b.log_extent);
  cues[kNoise] = std::max(a.log_drift, b.log_drift);
  return cues;
}

const Merger::Joint& Merger::joint(int first, int second) {
  std::optional<Joint>& known = pair(first, second).joint;
  if (known) return *known;
  const Piece &a = pieces_[first], &b = pieces_[second];
  const Members of_a = fitted(a.members), both = joined(of_a, fitted(b.members));
  RigidBody body = fit(both);
  const int split = int(of_a.size()), end = int(both.size());
  const float drift_a = own_log_drift(body, 0, split), drift_b = own_log_drift(body, split, end);
  const float strain = (split * std::max(drift_a - a.log_drift, 0.f) +
                        (end - split) * std::max(drift_b - b.log_drift, 0.f)) /
                       end;

  const Piece &small = a.members.size() < b.members.size() ? a : b, &large = &small == &a ? b : a;
  std::vector<Contact> border = contacts(all_, middle_steps_, small.members, large.matches);
  const auto last = border.begin() + std::ptrdiff_t(std::sqrt(border.size()));
  std::nth_element(border.begin(), last, border.end(),
                   [](Contact x, Contact y) { return x.gap < y.gap; });
  border.erase(last, border.end());
  const Contact across = mean_logs(border);
  return known.emplace(Joint{std::move(body), strain,
                             std::max(across.shear - std::max(a.log_shear, b.log_shear), 0.f),
                             std::max(across.gap - std::max(a.log_spacing, b.log_spacing), 0.f)});
}

// The cues that are yet to be measured are 0, and can only lower the odds.
MergeCues Merger::known_cues(int first, int second) {
  Pair& known = pair(first, second);
  if (!known.quick) known.quick = quick_cues(pieces_[first], pieces_[second]);
  MergeCues cues = *known.quick;
  const float link = links_[first][second];
  const float cut = link > 0 ? link / links_.degree(first) + link / links_.degree(second) : 0;
  cues[kLink] = std::log(cut + kLeastLink);
  if (!known.joint) return cues;
  const float strain = std::log1p(known.joint->strain / kSlightStrain);
  cues[kTellingStrain] = independence_ * strain;
  cues[kStrain] = strain * cues[kTransfer];
  cues[kFlowJump] = known.joint->flow_jump;
  cues[kGap] = known.joint->gap;
  return cues;
}

MergeCues Merger::cues(int first, int second) {
  joint(first, second);
  return known_cues(first, second);
}

float Merger::log_odds(const MergeCues& cues) const {
  return std::inner_product(cues.begin(), cues.end(), options_.merging.weights.begin(), 0.f);
}

bool Merger::merge_best(float least_odds) {
  struct Candidate {
    float odds;
    int first, second;
  };
  std::vector<Candidate> candidates;
  for (const int first : alive_) {
    for (const int second : alive_) {
      if (first < second)
        candidates.push_back({log_odds(known_cues(first, second)), first, second});
    }
  }
  std::stable_sort(candidates.begin(), candidates.end(),
                   [](Candidate a, Candidate b) { return a.odds > b.odds; });
  // The slow cues only lower the odds, so most pairs never need them.
  std::optional<Candidate> best;
  for (Candidate each : candidates) {
    if (each.odds < least_odds + (least_odds > 0 ? options_.merging.slack : 0)) break;
    each.odds = log_odds(cues(each.first, each.second));
    if (each.odds >= least_odds) least_odds = each.odds, best = each;
  }
  if (best) merge(best->first, best->second);
  return best.has_value();
}

std::vector<Members> Merger::merge_down_to(int count) {
  while (int(alive_.size()) > std::max(count, 1) && merge_best(count > 0 ? -INFINITY : 0)) continue;
  std::vector<Members> bodies;
  for (const int piece : alive_) bodies.push_back(members(piece));
  return bodies;
}

void Merger::merge(int first, int second) {
  const Piece &a = pieces_[first], &b = pieces_[second];
  Members members = joined(a.members, b.members);
  std::inplace_merge(members.begin(), members.begin() + a.members.size(), members.end());
  const float share = float(b.members.size()) / members.size();
  Piece merged = describe(std::move(members), joint(first, second).body);
  merged.log_spacing = a.log_spacing + share * (b.log_spacing - a.log_spacing);
  merged.log_shear = a.log_shear + share * (b.log_shear - a.log_shear);
  pieces_[first] = std::move(merged);

  alive_.erase(std::find(alive_.begin(), alive_.end(), second));
  std::vector<int> labels = indices(links_.size());
  labels[second] = first;
  links_ = links_.collapsed(labels, links_.size());
  for (const int other : alive_) pair(std::min(first, other), std::max(first, other)) = {};
}

}  // namespace vseg
