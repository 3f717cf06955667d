// Joining pieces of bodies into whole ones.
#pragma once

#include <vector>

#include "trajectories/pieces.h"
#include "trajectories/rigid_body.h"

namespace vseg {

// The frames between which bodies are fitted, and the memory to fit them with.
struct KeyFrames {
  std::vector<int> frames;
  float memory;

  // About `steps` steps along a track of `track_length` frames.
  KeyFrames(int frame_count, int track_length, int steps);
};

// Merges the two `pieces` that are most likely one body, again and again: down to `count`, or, if
// that is 0, for as long as the odds are in favour. `crowding` is the number of tracks in a
// typical frame for each one in `views`.
std::vector<Members> merge_pieces(const Views& views, const KeyFrames& keys, const Pieces& pieces,
                                  float crowding, int count);

}  // namespace vseg
