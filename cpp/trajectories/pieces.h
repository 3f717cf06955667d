// Splitting tracks into pieces: groups so small that each lies on one body.
#pragma once

#include <vector>

#include "trajectories/graph.h"
#include "trajectories/points.h"

namespace vseg {

using Members = std::vector<int>;

// Tracks that a piece needs. Fewer fit any motion.
inline constexpr int kLeastPiece = 6;

struct Pieces {
  std::vector<Members> members;
  Graph links;  // the affinities between the pieces
};

// The tracks of each label that has `least_size` or more. Labels are below their number.
std::vector<Members> members_by_label(const std::vector<int>& labels, int least_size);

// At least `least_count` pieces, which is from 1 to the number of tracks. Tracks that look like
// outliers are in none. `views` and `track_length` are as for Preferences.
Pieces split_into_pieces(const Views& views, int track_length, int least_count);

}  // namespace vseg
