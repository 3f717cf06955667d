#include "trajectories/rigid_clustering.h"

#include <algorithm>
#include <stdexcept>

#include "trajectories/statistics.h"
#include "trajectories/views.h"

namespace vseg {
namespace {

constexpr int kSampleSize = 1000;    // tracks that find the bodies; the graph's cost is quadratic
constexpr int kAmpleLength = 5;      // frames; shorter tracks are the last to be sampled
constexpr int kStepsPerTrack = 6;    // when merging: longer steps are cheaper and less noisy
constexpr float kFirstLeniency = 3;  // lets a body grow to tracks that its pieces left out

std::vector<int> sampling_order(const Views& views, const std::vector<int>& lengths) {
  std::vector<int> order = canonical_order(views);
  std::stable_sort(order.begin(), order.end(), [&](int a, int b) {
    return std::min(lengths[a], kAmpleLength) > std::min(lengths[b], kAmpleLength);
  });
  return order;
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

Clustering cluster_rigid(Views views, int count) {
  if (views.size() < 2 || count < 0 || views[0].size() < std::max(count, 1)) {
    throw std::invalid_argument("two frames, and a track for each body, are needed");
  }
  const std::vector<int> lengths = track_lengths(views), order = sampling_order(views, lengths);
  const float mean_in_view =
      float(std::accumulate(lengths.begin(), lengths.end(), 0.) / views.size());
  const int track_count = int(order.size()), frame_count = int(views.size());
  const std::vector<int> sampled = indices(std::min(track_count, std::max(kSampleSize, count)));
  views = select_tracks(views, order);
  normalise(views, sampled);
  const Views sample = select_tracks(views, sampled);
  const int track_length = std::max(quantile(track_lengths(sample), 0.25), 2);

  const Pieces pieces = split_into_pieces(sample, track_length, std::max(count, 1));
  const KeyFrames keys(frame_count, track_length, kStepsPerTrack);
  const float crowding = mean_in_view / sampled.size();
  std::vector<Members> bodies = merge_pieces(sample, keys, pieces, crowding, count);

  const KeyFrames every_frame(frame_count, track_length, frame_count);
  const Clustering first = assign_tracks(sample, every_frame, bodies, kFirstLeniency);
  const std::vector<Members> refined = members_by_label(first.labels, kLeastPiece);
  if (int(refined.size()) >= std::max(count, 1)) bodies = refined;
  Clustering sorted = assign_tracks(views, every_frame, bodies, 1);
  if (count > 0) keep_every_body(bodies, sorted);

  Clustering result = sorted;
  for (int i = 0; i < track_count; ++i) {
    result.labels[order[i]] = sorted.labels[i];
    result.confidence[order[i]] = sorted.confidence[i];
  }
  return result;
}

}  // namespace vseg
