#include "trajectories/clustering/rigid.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <stdexcept>
#include <tuple>

#include "trajectories/clustering/merging.h"
#include "trajectories/statistics.h"

namespace vseg {
namespace {

constexpr int kFewBodies = 4;

// The tracks in a random order, in scene radii. Those of a single step, which say least, come last.
struct Scene {
  Members order;
  Views views, sample;
  int track_length;
  int shortest;   // of all tracks
  float in_view;  // the mean number of tracks in a frame

  Scene(const Views& given, int count, const RigidOptions& options) {
    if (given.size() < 2 || count < 0 || given[0].size() < std::max(count, 1)) {
      throw std::invalid_argument("two frames, and a track for each body, are needed");
    }
    const std::vector<int> lengths = track_lengths(given);
    order = canonical_order(given, options.seed);
    std::stable_partition(order.begin(), order.end(), [&](int i) { return lengths[i] > 2; });
    const int sampled = std::min(int(order.size()), std::max(options.sample_size, count));
    views = select_tracks(given, order);
    normalise(views, sampled);
    sample = select_tracks(views, indices(sampled));
    track_length = typical_length(sample);
    shortest = *std::min_element(lengths.begin(), lengths.end());
    in_view = float(std::accumulate(lengths.begin(), lengths.end(), 0.) / given.size());
  }

  KeyFrames keys(int steps) const { return {int(views.size()), track_length, steps}; }

  Merger merger(int count, const RigidOptions& options) const {
    return {sample, keys(options.merging.steps),
            split_into_pieces(sample, track_length, std::max(count, 1), options), options};
  }
};

// One round of assignment, with a whole sample in every frame. A sample of brief tracks is thin in
// each, and misses a mover whose tracks are briefest; and among many bodies, pieces are impure.
std::vector<Members> refine(const Scene& scene, const std::vector<Members>& bodies, int count,
                            const RigidOptions& options) {
  Members tracks;
  const double stride = std::max(scene.in_view / options.sample_size, 1.f);
  for (double i = 0; i < scene.order.size(); i += stride) tracks.push_back(int(i));
  Assignment first =
      assign_tracks(scene.views, scene.keys(options.merging.steps), tracks, bodies, options);
  if (count == 0 && bodies.size() == 1 &&
      first.deforming.size() > options.assignment.least_deforming * tracks.size()) {
    for (const int track : first.deforming) first.labels[track] = 1;
  }
  const std::vector<Members> refined = members_by_label(first.labels, kLeastPiece);
  return int(refined.size()) >= std::max(count, 1) ? refined : bodies;
}

// Gives each body that has no track left its first member back, with no confidence.
void keep_every_body(const std::vector<Members>& bodies, Clustering& result) {
  for (int body = 0; body < int(bodies.size()); ++body) {
    if (std::find(result.labels.begin(), result.labels.end(), body) != result.labels.end())
      continue;
    result.labels[bodies[body][0]] = body;
    result.confidence[bodies[body][0]] = 0;
    body = -1;  // it may have been the last of another body
  }
}

}  // namespace

Clustering cluster_rigid(const Views& views, int count, const RigidOptions& options) {
  const Scene scene(views, count, options);
  std::vector<Members> bodies = scene.merger(count, options).merge_down_to(count);
  const int tracks = views[0].size(), frames = int(views.size());
  const bool is_thin = tracks > 2 * options.sample_size && scene.track_length < frames;
  if (is_thin || int(bodies.size()) > kFewBodies) bodies = refine(scene, bodies, count, options);
  // Longer steps would skip over a brief track.
  const KeyFrames keys = scene.keys(scene.shortest < frames ? frames : 2 * options.merging.steps);
  Clustering sorted = assign_tracks(scene.views, keys, indices(tracks), bodies, options);
  if (count > 0) keep_every_body(bodies, sorted);

  Clustering result = sorted;
  for (std::size_t i = 0; i < scene.order.size(); ++i) {
    result.labels[scene.order[i]] = sorted.labels[i];
    result.confidence[scene.order[i]] = sorted.confidence[i];
  }
  return result;
}

std::vector<MergeExample> merge_examples(const Views& views, const std::vector<int>& truth,
                                         const RigidOptions& options) {
  const Scene scene(views, 0, options);
  Merger merger = scene.merger(0, options);
  std::vector<int> true_labels;
  for (const int piece : merger.pieces()) {
    std::map<int, int> votes;
    for (const int track : merger.members(piece)) ++votes[truth[scene.order[track]]];
    const auto fewer = [](const auto& a, const auto& b) { return a.second < b.second; };
    true_labels.push_back(std::max_element(votes.begin(), votes.end(), fewer)->first);
  }
  std::vector<MergeExample> examples;
  for (int round = 0;; ++round) {
    std::tuple<float, int, int> best{-INFINITY, 0, 0};
    for (const int a : merger.pieces()) {
      for (const int b : merger.pieces()) {
        if (a >= b) continue;
        const float size = float(std::min(merger.members(a).size(), merger.members(b).size()));
        const MergeExample& example =
            examples.emplace_back(MergeExample{round, true_labels[a] == true_labels[b],
                                               size / scene.sample[0].size(), merger.cues(a, b)});
        if (example.is_right) best = std::max(best, {merger.log_odds(example.cues), a, b});
      }
    }
    if (std::get<2>(best) == 0) return examples;
    merger.merge(std::get<1>(best), std::get<2>(best));
  }
}

}  // namespace vseg
