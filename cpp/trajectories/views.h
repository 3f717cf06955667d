// Preparing a table of tracks for clustering, so that neither their order nor the unit of length
// can affect the result.
#pragma once

#include <vector>

#include "trajectories/points.h"

namespace vseg {

// The listed tracks, in that order.
Views select_tracks(const Views& views, const std::vector<int>& tracks);

// For each track, the number of frames that show it.
std::vector<int> track_lengths(const Views& views);

// The tracks in a shuffled order that depends only on their coordinates. Any run of it is thus a
// random sample.
std::vector<int> canonical_order(const Views& views);

// Measures lengths in scene radii: the distance from the middle of the `sample` tracks within
// which three quarters of them lie. That is about a third of the image's width.
void normalise(Views& views, const std::vector<int>& sample);

// The motion from frame `from` to frame `to` of the tracks seen in both, which `tracks` receives.
Matches matches_between(const Views& views, int from, int to, std::vector<int>& tracks);

// The weight that makes squared differences in displacement count like those in position, when
// each is measured against its spread among `matches`.
float motion_weight(const Matches& matches);

}  // namespace vseg
