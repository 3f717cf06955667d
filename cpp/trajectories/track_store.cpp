#include "trajectories/track_store.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "image/simd.h"

namespace vseg {
namespace {

constexpr int kBlock = 8;  // entries that move as one where all of them are kept

// Closes up the entries of all `columns` for which keep(index) holds, and returns their number.
template <class Keep, class... Column>
int keep_if(int count, const Keep& keep, Column*... columns) {
  int kept = 0;
  for (int first = 0; first < count; first += kBlock) {
    const int end = std::min(first + kBlock, count);
    int keepers = 0;
    if (end - first == kBlock) {
#pragma omp simd reduction(+ : keepers)
      for (int i = first; i < first + kBlock; ++i) keepers += keep(i);
    }
    if (keepers == kBlock) {
      const auto move = [=](auto* column) {
        std::remove_pointer_t<decltype(column)> block[kBlock];
        std::memcpy(block, column + first, sizeof block);
        std::memcpy(column + kept, block, sizeof block);
      };
      if (kept < first) (move(columns), ...);
      kept += kBlock;
      continue;
    }
    for (int i = first; i < end; ++i) {
      // Every entry is written and an unwanted one is overwritten, which spares a branch.
      const bool wanted = keep(i);
      ((columns[kept] = columns[i]), ...);
      kept += wanted;
    }
  }
  return kept;
}

// Writes the `values` at rising `indices`, which mostly come in runs.
void gather(const float* values, const int* indices, int count, float* out) {
  int i = 0;
  while (i < count) {
    if (i + kBlock <= count && indices[i + kBlock - 1] == indices[i] + kBlock - 1) {
      std::memcpy(out + i, values + indices[i], kBlock * sizeof(float));
      i += kBlock;
    } else {
      for (const int end = std::min(i + kBlock, count); i < end; ++i) out[i] = values[indices[i]];
    }
  }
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
  newest_ = (newest_ + 1) % history();
  Snapshot& now = ring_[newest_];
  const int count = size(), max_gap = max_gap_;
  now.positions = positions;
  now.origins.resize(count);
  int *ages = ages_.data(), *gaps = gaps_.data(), *origins = now.origins.data();
  float *x = now.positions.x.data(), *y = now.positions.y.data();
  std::int64_t* ids = ids_.data();
  int alive = 0;
  vectorised([&] {
#pragma omp simd
    for (int i = 0; i < count; ++i) {
      gaps[i] = (gaps[i] + 1) * !is_seen(x[i]);
      ++ages[i];
      origins[i] = i;
    }
    alive =
        keep_if(count, [=](int i) { return gaps[i] <= max_gap; }, x, y, ids, ages, gaps, origins);
  });
  for (auto* column : {&now.positions.x, &now.positions.y}) column->resize(alive);
  for (auto* column : {&now.origins, &ages_, &gaps_}) column->resize(alive);
  ids_.resize(alive);
}

void TrackStore::add(float x, float y) {
  Snapshot& now = ring_[newest_];
  now.positions.x.push_back(x);
  now.positions.y.push_back(y);
  now.origins.push_back(-1);
  ids_.push_back(next_id_++);
  ages_.push_back(0);
  gaps_.push_back(0);
}

int TrackStore::count_known(int frames_ago) const {
  if (frames_ago < 0 || frames_ago >= history()) return 0;
  const auto is_old = [frames_ago](int age) { return age >= frames_ago; };
  return int(std::partition_point(ages_.begin(), ages_.end(), is_old) - ages_.begin());
}

void TrackStore::look_back(int frames_ago, int count, float* x, float* y) const {
  const Points& then = snapshot(frames_ago).positions;
  if (frames_ago == 0) {
    std::copy_n(then.x.begin(), count, x);
    std::copy_n(then.y.begin(), count, y);
    return;
  }
  const int* indices = origins().data();
  std::vector<int> earlier(frames_ago > 1 ? count : 0);
  for (int step = 1; step < frames_ago; ++step) {
    const int* links = snapshot(step).origins.data();
    for (int i = 0; i < count; ++i) earlier[i] = links[indices[i]];
    indices = earlier.data();
  }
  gather(then.x.data(), indices, count, x);
  gather(then.y.data(), indices, count, y);
}

Points TrackStore::positions(int frames_ago) const {
  Points result(size());
  const int count = count_known(frames_ago);
  if (count > 0) look_back(frames_ago, count, result.x.data(), result.y.data());
  return result;
}

void TrackStore::matches(int frames_ago, Matches& result, std::vector<int>& tracks) const {
  const int known = count_known(frames_ago);
  result.resize(known);
  tracks.resize(known);
  if (known == 0) return;
  float *x = result.x.data(), *y = result.y.data(), *dx = result.dx.data(), *dy = result.dy.data();
  const float *now_x = positions().x.data(), *now_y = positions().y.data();
  int* indices = tracks.data();
  const int count = vectorised([=] {
    look_back(frames_ago, known, x, y);
#pragma omp simd
    for (int i = 0; i < known; ++i)
      dx[i] = now_x[i] - x[i], dy[i] = now_y[i] - y[i], indices[i] = i;
    return keep_if(known, [=](int i) { return is_seen(dx[i]); }, x, y, dx, dy, indices);
  });
  result.resize(count);
  tracks.resize(count);
}

}  // namespace vseg
