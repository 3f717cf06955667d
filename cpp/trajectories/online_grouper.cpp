#include "trajectories/online_grouper.h"

#include <algorithm>
#include <stdexcept>
#include <tuple>

namespace vseg {
namespace {

constexpr float kSwitchProbability = 1e-3f;  // a step; lets a track outlive a wrong past
constexpr float kLikenessRate = 0.25f;       // weight of the newest step in the running mean
constexpr float kMergeLikeness = 0.35f;      // well above the bar for a split, against flicker
constexpr int kEmIterations = 2;

// For the thorough search. An affine model's error on a solid body grows with the body's speed.
constexpr float kMergeLikenessByMatch = 0.27f;
constexpr float kStillFloorShare = 0.15f;   // of the noise floor
constexpr float kSpeedFloorShare = 0.003f;  // of the mean squared displacement
constexpr int kNearSeeds = 15, kLookahead = 3, kSplitIterations = 50;
constexpr int kAmpleSize = 18, kMatchesPerMember = 12;  // a new group needs the lesser of the two

}  // namespace

OnlineGrouper::OnlineGrouper(Options options)
    : reliability_(options.reliability), noise_floor_(options.noise_floor) {
  if (options.max_groups < 1 || !(options.noise_floor > 0)) {
    throw std::invalid_argument("max_groups and noise_floor must be positive");
  }
  divisive_.max_groups = options.max_groups;
  divisive_.min_groups = options.min_groups;
  divisive_.noise_floor = options.noise_floor;
  if (options.thorough) {
    divisive_.by_match = true;
    divisive_.near_seeds = kNearSeeds;
    divisive_.lookahead = kLookahead;
    divisive_.max_iterations = kSplitIterations;
  }
}

void OnlineGrouper::update(const TrackStore& store) {
  follow(store.origins());
  Matches& matches = matches_;
  std::vector<int>& tracks = tracks_;
  store.matches(1, matches, tracks);
  if (!tracks.empty() && std::all_of(tracks.begin(), tracks.end(),
                                     [&](int track) { return labels_[track] == kNoGroup; })) {
    add_group(tracks);
  }
  if (divisive_.by_match) adapt_to(matches);
  AffineGroups step = fit_groups(matches, tracks, kEmIterations);
  const std::vector<float> weights =
      reliabilities(matches, step, reliability_, divisive_.noise_floor);
  if (!weights.empty()) {
    compensate_camera(step, weights, matches);
    step = affine_em(matches, std::move(step.labels), step.count(), weights, 1);
  }
  while (split_worst_group(matches, divisive_, weights, step)) {
    for (int added = int(groups_.size()); added < step.count(); ++added) {
      std::vector<int> members;
      for (int i = 0; i < matches.size(); ++i) {
        if (step.labels[i] == added) members.push_back(tracks[i]);
      }
      add_group(members);
    }
  }
  update_beliefs(matches, tracks, step);
  step = fit_groups(matches, tracks, 0);
  merge_alike(matches, step);
  for (int group = int(groups_.size()) - 1; group >= 0; --group) {
    groups_[group].size = int(std::count(labels_.begin(), labels_.end(), group));
    if (groups_[group].size == 0) remove_group(group);
  }
  step = fit_groups(matches, tracks, 0);
  const GroupErrors errors(matches, step);
  for (int group = 0; group < step.count(); ++group) {
    groups_[group].motion = step.motions[group];
    groups_[group].error = errors.of(group, group);
  }
}

void OnlineGrouper::adapt_to(const Matches& matches) {
  double squares = 0;
  for (int i = 0; i < matches.size(); ++i) squares += Affine().squared_residual(matches, i);
  divisive_.noise_floor = kStillFloorShare * noise_floor_ +
                          kSpeedFloorShare * float(squares / std::max(matches.size(), 1));
  const bool short_of_groups = int(groups_.size()) < divisive_.min_groups;
  divisive_.min_size =
      short_of_groups ? divisive_.seeds
                      : std::clamp(matches.size() / kMatchesPerMember, divisive_.seeds, kAmpleSize);
}

void OnlineGrouper::follow(const std::vector<int>& origins) {
  const auto gather = [&](auto& values, auto for_new_track) {
    auto moved = std::decay_t<decltype(values)>(origins.size(), for_new_track);
    for (std::size_t i = 0; i < origins.size(); ++i) {
      if (std::size_t(origins[i]) < values.size()) moved[i] = values[origins[i]];
    }
    values = std::move(moved);
  };
  gather(labels_, kNoGroup);
  for (auto& belief : beliefs_) gather(belief, 1.f / groups_.size());
  for (MotionGroup& group : groups_) ++group.age;
}

// A member believes in the new group as much as in the one that it leaves.
void OnlineGrouper::add_group(const std::vector<int>& members) {
  std::vector<float> belief(labels_.size());
  for (const int track : members) {
    belief[track] = labels_[track] == kNoGroup ? 1 : confidence(track);
    labels_[track] = int(groups_.size());
  }
  likeness_.emplace_back(groups_.size(), divisive_.max_ratio);
  beliefs_.push_back(std::move(belief));
  groups_.emplace_back().id = next_id_++;
}

void OnlineGrouper::remove_group(int group) {
  groups_.erase(groups_.begin() + group);
  beliefs_.erase(beliefs_.begin() + group);
  likeness_.erase(likeness_.begin() + group);
  for (std::size_t later = group; later < likeness_.size(); ++later) {
    likeness_[later].erase(likeness_[later].begin() + group);
  }
  for (int& label : labels_) label -= label > group;
}

void OnlineGrouper::update_beliefs(const Matches& matches, const std::vector<int>& tracks,
                                   const AffineGroups& step) {
  for (int i = 0; i < matches.size(); ++i) {
    const int track = tracks[i];
    float total = 0, best = 0;
    for (int group = 0; group < step.count(); ++group) {
      float& belief = beliefs_[group][track];
      const float residual = step.motions[group].squared_residual(matches, i);
      belief =
          step.sizes[group] == 0 ? 0 : (belief + kSwitchProbability) / (residual + noise_floor_);
      total += belief;
      if (belief > best) std::tie(best, labels_[track]) = std::tie(belief, group);
    }
    if (!(total > 0)) continue;
    for (auto& belief : beliefs_) belief[track] /= total;
  }
}

void OnlineGrouper::merge_alike(const Matches& matches, const AffineGroups& step) {
  const Likeness alike(matches, step, divisive_);
  float closest = divisive_.by_match ? kMergeLikenessByMatch : kMergeLikeness;
  int kept = kNoGroup, dropped = kNoGroup;
  for (int group = 0; group < step.count(); ++group) {
    for (int earlier = 0; earlier < group; ++earlier) {
      if (step.sizes[group] == 0 || step.sizes[earlier] == 0) continue;
      float& likeness = likeness_[group][earlier];
      likeness += kLikenessRate * (alike.of(group, earlier) - likeness);
      if (likeness > closest) std::tie(closest, kept, dropped) = std::tie(likeness, earlier, group);
    }
  }
  if (kept == kNoGroup || step.live_count() <= divisive_.min_groups) return;
  if (step.sizes[dropped] > step.sizes[kept]) std::swap(kept, dropped);
  for (std::size_t i = 0; i < labels_.size(); ++i) beliefs_[kept][i] += beliefs_[dropped][i];
  std::replace(labels_.begin(), labels_.end(), dropped, kept);
}

AffineGroups OnlineGrouper::fit_groups(const Matches& matches, const std::vector<int>& tracks,
                                       int iterations) const {
  std::vector<int> labels(tracks.size());
  for (std::size_t i = 0; i < tracks.size(); ++i) labels[i] = labels_[tracks[i]];
  return affine_em(matches, std::move(labels), int(groups_.size()), {}, iterations);
}

}  // namespace vseg
