// Splitting tracks into pieces: groups so small that each lies on one body.
#pragma once

#include <vector>

#include "trajectories/clustering/graph.h"
#include "trajectories/clustering/options.h"
#include "trajectories/clustering/views.h"

namespace vseg {

// Tracks that a piece needs. Fewer fit any motion.
inline constexpr int kLeastPiece = 6;

struct Pieces {
  std::vector<Members> members;
  Graph links;  // the affinities between the pieces
};

// At least `least_count` pieces, which is from 1 to the number of tracks. Tracks that look like
// outliers are in none. `views` and `track_length` are as for Preferences.
Pieces split_into_pieces(const Views& views, int track_length, int least_count,
                         const RigidOptions& options);

}  // namespace vseg
