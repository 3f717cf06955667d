#include "trajectories/track_store.h"

#include <stdexcept>
#include <type_traits>

#include "image/simd.h"

namespace vseg {
namespace {

using Run = TrackStore::Run;

// Lists the stretches between the tracks for which ends(index) holds, and returns their total size.
template <class Ends>
int find_survivors(int count, const Ends& ends, std::vector<Run>& runs) {
  runs.clear();
  int from = 0, to = 0;
  const auto close = [&](int end) {
    if (end > from) runs.push_back({from, to, end - from});
    to += end - from, from = end + 1;
  };
  constexpr int kBits = 32;
  int first = 0;
  for (; first < count && count >= kBits; first += kBits) {
    const int start = std::min(first, count - kBits);  // the last word overlaps the one before
    std::uint32_t flags = 0;
#pragma omp simd reduction(| : flags)
    for (int i = 0; i < kBits; ++i) flags |= std::uint32_t(ends(start + i)) << i;
    for (flags >>= first - start; flags != 0; flags &= flags - 1) close(first + lowest_bit(flags));
  }
  for (; first < count; ++first) {
    if (ends(first)) close(first);
  }
  close(count);
  return to;
}

// Calls move(from, to) at least once for each track of the runs whose new index is below `end`.
// Whole blocks vectorise, so the last of a run overlaps the one before.
template <class Move>
void for_each_survivor(const std::vector<Run>& runs, int end, const Move move) {
  for (const Run run : runs) {
    const int count = std::min(run.count, end - run.to);
    const auto move_blocks = [&](auto size) {
      for (int first = 0; first < count; first += size) {
        const std::ptrdiff_t start = std::min(first, count - size);
#pragma omp simd
        for (int i = 0; i < size; ++i) move(run.from + start + i, run.to + start + i);
      }
    };
    if (count >= 8) {
      move_blocks(std::integral_constant<int, 8>());
    } else if (count >= 4) {
      move_blocks(std::integral_constant<int, 4>());
    } else {
      move_blocks(std::integral_constant<int, 1>());
    }
  }
}

// How many of the first `count` tracks of a frame are among its survivors.
int count_survivors(const std::vector<Run>& runs, int count) {
  const auto last = std::find_if(runs.rbegin(), runs.rend(),
                                 [count](const Run& run) { return run.from < count; });
  return last == runs.rend() ? 0 : last->to + std::min(count - last->from, last->count);
}

}  // namespace

TrackStore::TrackStore(Options options) : max_gap_(options.max_gap) {
  if (options.history < 2 || options.max_gap < 0) {
    throw std::invalid_argument("history must be 2 or more, and max_gap 0 or more");
  }
  ring_.resize(options.history);
}

void TrackStore::advance(const Points& positions) {
  if (positions.size() != size()) throw std::invalid_argument("one position for each live track");
  newest_ = newest_ + 1 < history() ? newest_ + 1 : 0;
  Snapshot& now = ring_[newest_];
  const float *x = positions.x.data(), *y = positions.y.data();
  vectorised([&] {
    for (std::size_t i = 0; i < gaps_.size(); ++i) gaps_[i] = (gaps_[i] + 1) * !is_seen(x[i]);
    const int alive =
        max_gap_ == 0
            ? find_survivors(
                  size(), [x](int i) { return !is_seen(x[i]); }, now.survivors)
            : find_survivors(size(), [&](int i) { return gaps_[i] > max_gap_; }, now.survivors);
    now.positions.x.resize(alive), now.positions.y.resize(alive);
    ids_.swap(spare_ids_);
    ids_.resize(alive);
    float *new_x = now.positions.x.data(), *new_y = now.positions.y.data();
    std::uint32_t *ids = spare_ids_.data(), *new_ids = ids_.data();
    for_each_survivor(now.survivors, alive, [=](auto from, auto to) {
      new_x[to] = x[from], new_y[to] = y[from], new_ids[to] = ids[from];
    });
  });
  if (max_gap_ > 0) carry(gaps_, 0);
}

void TrackStore::add(const Points& positions) {
  Snapshot& now = ring_[newest_];
  now.positions.x.insert(now.positions.x.end(), positions.x.begin(), positions.x.end());
  now.positions.y.insert(now.positions.y.end(), positions.y.begin(), positions.y.end());
  for (int i = 0; i < positions.size(); ++i) ids_.push_back(std::uint32_t(next_id_++));
  if (max_gap_ > 0) gaps_.resize(size());
}

std::vector<std::int64_t> TrackStore::ids() const {
  std::vector<std::int64_t> whole(ids_.size());
  std::int64_t id = next_id_;
  for (int i = size() - 1; i >= 0; --i) whole[i] = id -= std::uint32_t(id) - ids_[i];
  return whole;
}

int TrackStore::count_known(int frames_ago) const {
  if (frames_ago < 0 || frames_ago >= history()) return 0;
  int count = snapshot(frames_ago).positions.size();
  while (frames_ago-- > 0) count = count_survivors(snapshot(frames_ago).survivors, count);
  return count;
}

void TrackStore::look_back(int frames_ago, int count, float* x, float* y) const {
  const Points* then = &snapshot(frames_ago).positions;
  if (frames_ago == 0) {
    std::copy_n(then->x.begin(), count, x), std::copy_n(then->y.begin(), count, y);
    return;
  }
  // The positions follow their tracks from frame to frame.
  const auto follow = [&](int ago, int end, float* to_x, float* to_y) {
    for_each_survivor(snapshot(ago).survivors, end,
                      [=, from_x = then->x.data(), from_y = then->y.data()](auto from, auto to) {
                        to_x[to] = from_x[from], to_y[to] = from_y[from];
                      });
  };
  Points earlier;
  for (int ago = frames_ago - 1; ago > 0; --ago) {
    Points later(count_survivors(snapshot(ago).survivors, then->size()));
    follow(ago, later.size(), later.x.data(), later.y.data());
    earlier = std::move(later), then = &earlier;
  }
  follow(0, count, x, y);
}

Points TrackStore::positions(int frames_ago) const {
  Points result(size());
  const int count = count_known(frames_ago);
  if (count > 0) look_back(frames_ago, count, result.x.data(), result.y.data());
  return result;
}

void TrackStore::matches(int frames_ago, TrackMatches& result) const {
  const int known = count_known(frames_ago);
  // Tracks ascend, so those of the last call are 0, 1, 2... if their last one says so.
  const bool is_numbered = result.size() > 0 && result.tracks.back() == result.size() - 1;
  const int numbered = is_numbered ? result.size() : 0;
  result.resize(known);
  for (int i = numbered; i < known; ++i) result.tracks[i] = i;
  if (known == 0) return;
  float *x = result.x.data(), *y = result.y.data(), *dx = result.dx.data(), *dy = result.dy.data();
  const float *now_x = positions().x.data(), *now_y = positions().y.data();
  vectorised([=] {
    look_back(frames_ago, known, x, y);
#pragma omp simd
    for (int i = 0; i < known; ++i) dx[i] = now_x[i] - x[i], dy[i] = now_y[i] - y[i];
  });
  if (max_gap_ > 0) result.drop_unseen();
}

}  // namespace vseg
