// Trajectory bookkeeping for a stream of frames: births, deaths, gaps and a bounded history.
#pragma once

#include <cstdint>
#include <vector>

#include "trajectories/points.h"

namespace vseg {

// Holds the live tracks at indices 0 to size() - 1, oldest first. Indices close up when tracks die;
// ids never change. Each frame is a snapshot that links to the one before, so a step costs the
// same however long the history is.
class TrackStore {
 public:
  struct Options {
    int history = 16;  // frames kept, the current one included; at least 2
    int max_gap = 0;   // frames in a row for which a track may be unseen and live on
  };

  explicit TrackStore(Options options);

  // Starts the next frame. `positions` has an entry for each live track, kUnseen if it was lost.
  void advance(const Points& positions);

  // Starts a track in the current frame. Ids count up from 0.
  void add(float x, float y);

  int size() const { return int(ids_.size()); }
  int history() const { return int(ring_.size()); }
  const std::vector<std::int64_t>& ids() const { return ids_; }
  // Frames since each track's birth.
  const std::vector<int>& ages() const { return ages_; }
  // Each track's index in the previous frame, or -1 for one born in this frame.
  const std::vector<int>& origins() const { return snapshot(0).origins; }
  const Points& positions() const { return snapshot(0).positions; }

  // Where the live tracks were `frames_ago` frames back; kUnseen where that is not known.
  Points positions(int frames_ago) const;

  // The motion from `frames_ago` frames back to now, of the tracks that were seen both times.
  // `tracks` receives the index of each match's track. Both keep their memory for the next call.
  void matches(int frames_ago, Matches& result, std::vector<int>& tracks) const;

 private:
  struct Snapshot {
    Points positions;
    std::vector<int> origins;
  };

  const Snapshot& snapshot(int frames_ago) const {
    return ring_[(newest_ + history() - frames_ago) % history()];
  }

  // The number of tracks whose history reaches `frames_ago` frames back. They come first.
  int count_known(int frames_ago) const;
  // Writes where the first `count` tracks were, all of which are known.
  void look_back(int frames_ago, int count, float* x, float* y) const;

  std::vector<Snapshot> ring_;
  std::vector<std::int64_t> ids_;
  std::vector<int> ages_, gaps_;
  int newest_ = 0;
  int max_gap_;
  std::int64_t next_id_ = 0;
};

}  // namespace vseg
