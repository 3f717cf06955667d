// Which tracks move alike, judged by the local affine motions that they fit best. Ranking the
// motions needs no threshold (Chin et al. 2009), and a curved flow field is a chain of them.
#pragma once

#include <cstdint>
#include <vector>

#include "trajectories/clustering/graph.h"
#include "trajectories/clustering/options.h"
#include "trajectories/clustering/views.h"
#include "trajectories/random.h"

namespace vseg {

class Preferences {
 public:
  // `views` are normalised and in random order. Most tracks last `track_length` frames or more.
  Preferences(const Views& views, int track_length, const PieceOptions& options, int seed);

  // For each track, the mean log of its squared residual under the best motion that other tracks
  // proposed in each pair of frames. NaN for a track that is in none of the pairs.
  const std::vector<float>& misfits() const { return misfits_; }

  // The affinities of the listed tracks: 1 for a track's best match, and falling steeply.
  Graph graph(const std::vector<int>& tracks) const;

 private:
  void add_pair(int pair, TrackMatches matches, Random& random);

  PieceOptions options_;
  int pairs_;
  std::vector<std::uint32_t> preferred_;   // [track][pair][word]: a bit for each motion
  std::vector<std::uint32_t> pairs_seen_;  // [track]: a bit for each pair of frames
  std::vector<float> misfits_;
};

}  // namespace vseg
