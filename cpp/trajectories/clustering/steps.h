// Tracks as steps between key frames, which is how bodies are fitted to them.
#pragma once

#include <vector>

#include "trajectories/clustering/views.h"

namespace vseg {

struct KeyFrames {
  std::vector<int> frames;
  float track_steps;  // along a typical track

  // About `steps` steps along a track of `track_length` frames.
  KeyFrames(int frame_count, int track_length, int steps);

  // For each step, the matches of the listed tracks.
  std::vector<TrackMatches> matches(const Views& views, const Members& tracks) const;
};

// The same in blocks of tracks that are processed side by side.
class Steps {
 public:
  static constexpr int kLanes = 8;
  struct Block {
    float x[kLanes], y[kLanes], dx[kLanes], dy[kLanes];
    float seen[kLanes];  // 1, or 0 with all else 0
  };

  Steps(const Views& views, const KeyFrames& keys, const Members& tracks);

  int tracks() const { return int(tracks_.size()); }
  int blocks() const { return (tracks() + kLanes - 1) / kLanes; }
  int count() const { return count_; }
  const Block& at(int block, int step) const { return blocks_[block * count_ + step]; }

  // Writes the steps that the `i`th of the listed tracks makes.
  void steps_of(int i, std::vector<int>& steps) const;
  Match match(int i, int step) const {
    const Block& block = at(i / kLanes, step);
    const int lane = i % kLanes;
    return {block.x[lane], block.y[lane], block.dx[lane], block.dy[lane], tracks_[i]};
  }

 private:
  Members tracks_;
  int count_;
  std::vector<Block> blocks_;
};

}  // namespace vseg
