#include "trajectories/online_grouper.h"

#include <algorithm>
#include <stdexcept>
#include <tuple>

namespace vseg {
namespace {

// One affine motion can fit a few tracks on each of several objects. Such a group is unlike every
// other, yet the others together explain it. This hands the matches of one such group over to them.
void dissolve_mixed_group(const Matches& matches, const OnlineGrouper::Options& options,
                          AffineGroups& groups) {
  if (groups.live_count() <= std::max(options.splitting.min_groups, 2)) return;
  const float floor = options.splitting.noise_floor;
  const GroupErrors errors(matches, groups);
  for (int group = 0; group < groups.count(); ++group) {
    std::vector<int> others;
    bool is_distinct = groups.sizes[group] > 0;
    for (int other = 0; other < groups.count(); ++other) {
      if (other == group || groups.sizes[other] == 0) continue;
      others.push_back(other);
      is_distinct &= errors.ratio(group, other, floor) < options.splitting.max_ratio;
    }
    if (!is_distinct) continue;
    std::vector<int> labels = groups.labels;
    float error = 0;
    for (int i = 0; i < matches.size(); ++i) {
      if (labels[i] != group) continue;
      const auto residual = [&](int by) { return groups.motions[by].squared_residual(matches, i); };
      labels[i] = *std::min_element(others.begin(), others.end(),
                                    [&](int a, int b) { return residual(a) < residual(b); });
      error += residual(labels[i]) / groups.sizes[group];
    }
    if (errors.of(group, group) + floor < options.merge_ratio * (error + floor)) continue;
    groups = affine_em(matches, std::move(labels), groups.count(), {}, 0);
    return;
  }
}

}  // namespace

OnlineGrouper::OnlineGrouper(Options options) : options_(options) {
  if (options.splitting.max_groups < 1 || !(options.splitting.noise_floor > 0)) {
    throw std::invalid_argument("max_groups and noise_floor must be positive");
  }
}

void OnlineGrouper::update(const TrackStore& store) {
  follow(store);
  int baseline = options_.baseline;
  // It must not leave out much of the scene.
  while (baseline > 1 && 4 * store.count_known(baseline) <= 3 * store.count_known(1)) --baseline;
  store.matches(baseline, matches_);
  update_beliefs(split_groups(), 0);
  merge_alike(fit_groups(0));
  if (baseline > 1) {
    store.matches(1, matches_);
    update_beliefs(fit_groups(0), store.count_known(baseline));
  }
  for (int group = int(groups_.size()) - 1; group >= 0; --group) {
    groups_[group].size = int(std::count(labels_.begin(), labels_.end(), group));
    if (groups_[group].size == 0) remove_group(group);
  }
  const AffineGroups step = fit_groups(0);
  for (int group = 0; group < step.count(); ++group) groups_[group].motion = step.motions[group];
}

void OnlineGrouper::follow(const TrackStore& store) {
  store.carry(labels_, kNoGroup);
  for (auto& belief : beliefs_) store.carry(belief, 1.f / groups_.size());
}

// The thesis's algorithm 2, for one pair of frames.
AffineGroups OnlineGrouper::split_groups() {
  const Members& tracks = matches_.tracks;
  const auto is_new = [&](int track) { return labels_[track] == kNoGroup; };
  if (!tracks.empty() && std::all_of(tracks.begin(), tracks.end(), is_new)) add_group(tracks);
  AffineGroups step = fit_groups(2);
  const std::vector<float> weights =
      reliabilities(matches_, step, options_.reliability, options_.splitting.noise_floor);
  if (!weights.empty()) {
    compensate_camera(step, weights, matches_);
    step = affine_em(matches_, std::move(step.labels), step.count(), weights, 1);
  }
  step = divide(matches_, std::move(step), options_.splitting, weights);
  // Looking ahead accepts the groups that it passes through.
  if (options_.splitting.lookahead > 1) dissolve_mixed_group(matches_, options_, step);
  for (int added = int(groups_.size()); added < step.count(); ++added) {
    Members members;
    for (int i = 0; i < matches_.size(); ++i) {
      if (step.labels[i] == added) members.push_back(tracks[i]);
    }
    add_group(members);
  }
  return step;
}

// A member believes in the new group as much as in the one that it leaves.
void OnlineGrouper::add_group(const Members& members) {
  std::vector<float> belief(labels_.size());
  for (const int track : members) {
    belief[track] = labels_[track] == kNoGroup ? 1 : confidence(track);
    labels_[track] = int(groups_.size());
  }
  ratios_.emplace_back(groups_.size(), options_.splitting.max_ratio);
  beliefs_.push_back(std::move(belief));
  groups_.emplace_back().id = next_id_++;
}

void OnlineGrouper::remove_group(int group) {
  groups_.erase(groups_.begin() + group);
  beliefs_.erase(beliefs_.begin() + group);
  ratios_.erase(ratios_.begin() + group);
  for (std::size_t later = group; later < ratios_.size(); ++later) {
    ratios_[later].erase(ratios_[later].begin() + group);
  }
  for (int& label : labels_) label -= label > group;
}

void OnlineGrouper::update_beliefs(const AffineGroups& step, int first_track) {
  for (int i = 0; i < matches_.size(); ++i) {
    const int track = matches_.tracks[i];
    if (track < first_track) continue;
    float total = 0, best = 0;
    for (int group = 0; group < step.count(); ++group) {
      float& belief = beliefs_[group][track];
      const float residual = step.motions[group].squared_residual(matches_, i);
      belief = step.sizes[group] == 0
                   ? 0
                   : (belief + options_.switching) / (residual + options_.splitting.noise_floor);
      total += belief;
      if (belief > best) std::tie(best, labels_[track]) = std::tie(belief, group);
    }
    if (!(total > 0)) continue;
    for (auto& belief : beliefs_) belief[track] /= total;
  }
}

void OnlineGrouper::merge_alike(const AffineGroups& step) {
  const GroupErrors errors(matches_, step);
  float closest = options_.merge_ratio;
  int kept = kNoGroup, dropped = kNoGroup;
  for (int group = 0; group < step.count(); ++group) {
    for (int earlier = 0; earlier < group; ++earlier) {
      if (step.sizes[group] == 0 || step.sizes[earlier] == 0) continue;
      float& ratio = ratios_[group][earlier];
      ratio += options_.ratio_rate *
               (errors.ratio(group, earlier, options_.splitting.noise_floor) - ratio);
      if (ratio > closest) std::tie(closest, kept, dropped) = std::tie(ratio, earlier, group);
    }
  }
  if (kept == kNoGroup || step.live_count() <= options_.splitting.min_groups) return;
  if (step.sizes[dropped] > step.sizes[kept]) std::swap(kept, dropped);
  for (std::size_t i = 0; i < labels_.size(); ++i) beliefs_[kept][i] += beliefs_[dropped][i];
  std::replace(labels_.begin(), labels_.end(), dropped, kept);
}

AffineGroups OnlineGrouper::fit_groups(int iterations) const {
  std::vector<int> labels(matches_.size());
  for (int i = 0; i < matches_.size(); ++i) labels[i] = labels_[matches_.tracks[i]];
  return affine_em(matches_, std::move(labels), int(groups_.size()), {}, iterations);
}

}  // namespace vseg
