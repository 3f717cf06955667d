#include "tracks/track_store.h"

#include <numeric>
#include <stdexcept>

namespace vseg {

TrackStore::TrackStore(Options options) : max_gap_(options.max_gap) {
  if (options.history < 2 || options.max_gap < 0) {
    throw std::invalid_argument("history must be 2 or more, and max_gap 0 or more");
  }
  ring_.resize(options.history);
}

void TrackStore::Snapshot::resize(int count) {
  positions.x.resize(count);
  positions.y.resize(count);
  ids.resize(count);
  for (auto* column : {&origins, &ages, &gaps}) column->resize(count);
}

void TrackStore::advance(const Points& positions) {
  if (positions.size() != size()) throw std::invalid_argument("one position for each live track");
  const Snapshot& before = snapshot(0);
  newest_ = (newest_ + 1) % history();
  Snapshot& now = ring_[newest_];
  const int count = positions.size(), max_gap = max_gap_;
  now.resize(count);
  int alive = 0;
  for (int i = 0; i < count; ++i) {
    // Every track is written and a dead one is overwritten, which spares a branch.
    const int gap = is_seen(positions.x[i]) ? 0 : before.gaps[i] + 1;
    now.positions.x[alive] = positions.x[i];
    now.positions.y[alive] = positions.y[i];
    now.ids[alive] = before.ids[i];
    now.origins[alive] = i;
    now.ages[alive] = before.ages[i] + 1;
    now.gaps[alive] = gap;
    alive += gap <= max_gap;
  }
  now.resize(alive);
}

void TrackStore::add(float x, float y) {
  Snapshot& now = ring_[newest_];
  now.positions.x.push_back(x);
  now.positions.y.push_back(y);
  now.ids.push_back(next_id_++);
  now.origins.push_back(-1);
  now.ages.push_back(0);
  now.gaps.push_back(0);
}

Points TrackStore::positions(int frames_ago) const {
  Points result(size());
  if (frames_ago < 0 || frames_ago >= history()) return result;
  // Tracks are ordered by age, so those that are old enough come first.
  int count = size();
  while (count > 0 && ages()[count - 1] < frames_ago) --count;
  std::vector<int> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  for (int step = 0; step < frames_ago; ++step) {
    const std::vector<int>& origins = snapshot(step).origins;
    for (int& index : indices) index = origins[index];
  }
  const Points& then = snapshot(frames_ago).positions;
  for (int i = 0; i < count; ++i) {
    result.x[i] = then.x[indices[i]];
    result.y[i] = then.y[indices[i]];
  }
  return result;
}

Matches TrackStore::matches(int frames_ago, std::vector<int>& tracks) const {
  const Points then = positions(frames_ago);
  const Points& now = positions();
  Matches result(size());
  tracks.resize(size());
  int count = 0;
  for (int i = 0; i < size(); ++i) {
    result.set(count, then.x[i], then.y[i], now.x[i], now.y[i]);
    tracks[count] = i;
    count += is_seen(then.x[i] + now.x[i]);
  }
  result.resize(count);
  tracks.resize(count);
  return result;
}

}  // namespace vseg
