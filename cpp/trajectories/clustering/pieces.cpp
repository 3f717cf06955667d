#include "trajectories/clustering/pieces.h"

#include <algorithm>
#include <cmath>

#include "image/fast_math.h"
#include "trajectories/affine_em.h"
#include "trajectories/clustering/preferences.h"
#include "trajectories/clustering/rigid_body.h"
#include "trajectories/statistics.h"

namespace vseg {
namespace {

constexpr float kMaxResolution = 64;

constexpr int kLeastBends = 4;  // that a roughness is judged by

// The tracks that some local motion fits. Wild matches would join all bodies in the graph.
Members credible_tracks(const std::vector<float>& misfits, int least_count,
                        const PieceOptions& options) {
  Members tracks = indices(int(misfits.size()));
  std::vector<float> known;
  std::copy_if(misfits.begin(), misfits.end(), std::back_inserter(known), is_seen);
  if (known.empty()) return tracks;
  const float bar = std::max(quantile(known, 0.25) + options.outlier_margin, options.misfit_bar);
  const auto end =
      std::remove_if(tracks.begin(), tracks.end(), [&](int i) { return !(misfits[i] <= bar); });
  return end - tracks.begin() < least_count * kLeastPiece ? indices(int(misfits.size()))
                                                          : Members(tracks.begin(), end);
}

std::vector<Members> split_graph(const Graph& graph, int least_count, const PieceOptions& options) {
  const SparseGraph sparse = graph.strongest(std::clamp(graph.size() / 3, 1, options.edges));
  const int least_size = std::clamp(graph.size() / (2 * least_count), 1, kLeastPiece);
  for (float resolution = 1; resolution <= kMaxResolution; resolution *= 2) {
    std::vector<Members> pieces = members_by_label(communities(sparse, resolution), least_size);
    if (int(pieces.size()) >= least_count) return pieces;
  }
  // Nothing tells these tracks apart, so any split will do.
  std::vector<int> labels = indices(graph.size());
  for (int& label : labels) label %= least_count;
  return members_by_label(labels, 1);
}

// The mean log of the squared acceleration of one track relative to another.
float roughness(const Views& views, int track, int other) {
  float sum = 0;
  int count = 0;
  for (std::size_t frame = 2; frame < views.size(); ++frame) {
    const Points &a = views[frame - 2], &b = views[frame - 1], &c = views[frame];
    const auto bend_x = [&](int i) { return a.x[i] - 2 * b.x[i] + c.x[i]; };
    const auto bend_y = [&](int i) { return a.y[i] - 2 * b.y[i] + c.y[i]; };
    const float squared =
        square(bend_x(track) - bend_x(other)) + square(bend_y(track) - bend_y(other));
    if (is_seen(squared)) sum += fast_log(squared + kResidualFloor), ++count;
  }
  return count >= kLeastBends ? sum / count : std::log(kResidualFloor);
}

// Lost tracks that wander at random have enough in common to form a piece. Unlike those of a body
// that bends, even the closest of them do not accelerate together.
void drop_rough_pieces(const Views& views, const Members& tracks, const Graph& graph,
                       int least_count, const PieceOptions& options, std::vector<Members>& pieces) {
  std::vector<float> all;
  for (int node = 0; node < graph.size(); ++node) {
    const auto closest = std::max_element(graph[node], graph[node] + graph.size()) - graph[node];
    all.push_back(roughness(views, tracks[node], tracks[closest]));
  }
  const float bar = quantile(all, 0.5) + options.outlier_margin;
  for (int piece = int(pieces.size()) - 1; piece >= 0 && int(pieces.size()) > least_count;
       --piece) {
    std::vector<float> own;
    for (const int node : pieces[piece]) own.push_back(all[node]);
    if (quantile(own, 0.5) > bar) pieces.erase(pieces.begin() + piece);
  }
}

}  // namespace

Pieces split_into_pieces(const Views& views, int track_length, int least_count,
                         const RigidOptions& all) {
  const PieceOptions& options = all.pieces;
  const Preferences preferences(views, track_length, options, all.seed);
  const Members tracks = credible_tracks(preferences.misfits(), least_count, options);
  const Graph graph = preferences.graph(tracks);
  std::vector<Members> pieces = split_graph(graph, least_count, options);
  drop_rough_pieces(views, tracks, graph, least_count, options, pieces);
  std::vector<int> labels(tracks.size(), kNoGroup);
  for (int piece = 0; piece < int(pieces.size()); ++piece) {
    for (int& member : pieces[piece]) {
      labels[member] = piece;
      member = tracks[member];
    }
  }
  return {pieces, graph.collapsed(labels, int(pieces.size()))};
}

}  // namespace vseg
