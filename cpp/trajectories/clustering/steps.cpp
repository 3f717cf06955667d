#include "trajectories/clustering/steps.h"

#include <algorithm>
#include <cmath>

namespace vseg {

KeyFrames::KeyFrames(int frame_count, int track_length, int steps) {
  const float stride = std::max(std::round((track_length - 1.f) / steps), 1.f);
  const int count = std::max(int(std::round((frame_count - 1) / stride)), 1);
  for (int i = 0; i <= count; ++i) frames.push_back(((frame_count - 1) * i + count / 2) / count);
  track_steps = track_length / stride;
}

std::vector<TrackMatches> KeyFrames::matches(const Views& views, const Members& tracks) const {
  std::vector<TrackMatches> steps;
  for (std::size_t i = 1; i < frames.size(); ++i) {
    steps.emplace_back(views[frames[i - 1]], views[frames[i]], tracks);
  }
  return steps;
}

Steps::Steps(const Views& views, const KeyFrames& keys, const Members& tracks)
    : tracks_(tracks), count_(int(keys.frames.size()) - 1), blocks_(blocks() * count_) {
  for (int step = 0; step < count_; ++step) {
    const Points &from = views[keys.frames[step]], &to = views[keys.frames[step + 1]];
    for (int i = 0; i < int(tracks.size()); ++i) {
      const int track = tracks[i], lane = i % kLanes;
      if (!is_seen(from.x[track] + to.x[track])) continue;
      Block& block = blocks_[i / kLanes * count_ + step];
      block.x[lane] = from.x[track];
      block.y[lane] = from.y[track];
      block.dx[lane] = to.x[track] - from.x[track];
      block.dy[lane] = to.y[track] - from.y[track];
      block.seen[lane] = 1;
    }
  }
}

void Steps::steps_of(int i, std::vector<int>& steps) const {
  steps.clear();
  for (int step = 0; step < count_; ++step) {
    if (at(i / kLanes, step).seen[i % kLanes] > 0) steps.push_back(step);
  }
}

}  // namespace vseg
