// Preparing a table of tracks for clustering, so that neither their order nor the unit of length
// can affect the result.
#pragma once

#include <vector>

#include "trajectories/matches.h"

namespace vseg {

// The same points in two or more frames.
using Views = std::vector<Points>;

// The listed tracks, in that order.
Views select_tracks(const Views& views, const Members& tracks);

// For each track, the number of frames that show it.
std::vector<int> track_lengths(const Views& views);

// The tracks in a shuffled order that depends only on their coordinates and the seed. Any run of it
// is thus a random sample.
Members canonical_order(const Views& views, int seed);

// Measures lengths in scene radii: the distance from the middle of the first `count` tracks within
// which three quarters of them lie. That is about a third of the image's width.
void normalise(Views& views, int count);

// The length that three quarters of the tracks reach, and at least 2.
int typical_length(const Views& views);

// The tracks of each label that has `least_size` or more. Negative labels are left out.
std::vector<Members> members_by_label(const std::vector<int>& labels, int least_size);

}  // namespace vseg
