// Trajectory bookkeeping for a stream of frames: births, deaths, gaps and a bounded history.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "trajectories/matches.h"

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

  // Neighbouring tracks that all outlive a frame: their first index before and after it.
  struct Run {
    int from, to, count;
  };

  explicit TrackStore(Options options);

  // Starts the next frame. `positions` has an entry for each live track, kUnseen if it was lost.
  void advance(const Points& positions);

  // Starts tracks in the current frame. Ids count up from 0.
  void add(const Points& positions);

  int size() const { return int(ids_.size()); }
  int history() const { return int(ring_.size()); }
  std::vector<std::int64_t> ids() const;
  // The number of tracks whose history reaches `frames_ago` frames back. They come first.
  int count_known(int frames_ago) const;

  const Points& positions() const { return ring_[newest_].positions; }
  // Where the live tracks were `frames_ago` frames back; kUnseen where that is not known.
  Points positions(int frames_ago) const;

  // The motion from `frames_ago` frames back to now, of the tracks that were seen both times.
  // `result` is new, or from an earlier call, whose memory it keeps.
  void matches(int frames_ago, TrackMatches& result) const;

  // Turns a value for each track of the previous frame into one for each live track.
  template <class T>
  void carry(std::vector<T>& values, T for_new_track) const {
    std::vector<T> moved(size(), for_new_track);
    for (const Run& run : ring_[newest_].survivors) {
      const int count = std::min(run.count, int(values.size()) - run.from);
      if (count > 0) std::copy_n(&values[run.from], count, &moved[run.to]);
    }
    values = std::move(moved);
  }

 private:
  struct Snapshot {
    Points positions;
    std::vector<Run> survivors;  // of the frame before
  };

  const Snapshot& snapshot(int frames_ago) const {
    return ring_[newest_ - frames_ago + (frames_ago > newest_ ? history() : 0)];
  }
  // Writes where the first `count` tracks were, all of which are known.
  void look_back(int frames_ago, int count, float* x, float* y) const;

  std::vector<Snapshot> ring_;
  std::vector<std::uint32_t> ids_, spare_ids_;  // their low words, which are half as much to move
  std::vector<int> gaps_;                       // only if max_gap_ is above 0
  std::int64_t next_id_ = 0;
  int newest_ = 0;
  int max_gap_;
};

}  // namespace vseg
