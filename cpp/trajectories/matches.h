// The matches of tracks between two frames, and the nearest among them.
#pragma once

#include <algorithm>
#include <cstdint>

#include "image/fast_math.h"
#include "image/float_bits.h"
#include "trajectories/points.h"

namespace vseg {

// Some of the tracks, by index.
using Members = std::vector<int>;

struct Match {
  float x, y, dx, dy;
  int track;
};

// The matches of one pair of frames, and the track of each.
struct TrackMatches : Matches {
  Members tracks;

  TrackMatches() = default;
  // Of those `listed` tracks that are seen in both frames.
  TrackMatches(const Points& before, const Points& after, const Members& listed);

  void resize(int count) { Matches::resize(count), tracks.resize(count); }
  void drop_unseen();

  Match operator[](int i) const { return {x[i], y[i], dx[i], dy[i], tracks[i]}; }

  float squared_gap(int i, const Match& to) const {
    return square(x[i] - to.x) + square(y[i] - to.y);
  }
  float squared_slip(int i, const Match& to) const {
    return square(dx[i] - to.dx) + square(dy[i] - to.dy);
  }

  // The match of another track, from `start` up to `end`, with the least squared gap plus `weight`
  // times the squared slip; -1 if there is none.
  int nearest(const Match to, float weight, int start, int end) const {
    // The index rides in the lowest bits of the distance, which makes the search a plain minimum.
    constexpr int kIndexBits = 0xfff, kFarthest = INT32_MAX & ~kIndexBits;
    int best = -1, least = kFarthest;
    for (; start < end; start += kIndexBits) {
      int key = INT32_MAX;
      for (int i = start, stop = std::min(start + kIndexBits, end); i < stop; ++i) {
        const float distance = squared_gap(i, to) + weight * squared_slip(i, to);
        const int rank = (bits_of(distance) | -int(tracks[i] == to.track)) & kFarthest;
        key = std::min(key, rank | (i - start));
      }
      if (key < least) least = key, best = start + (key & kIndexBits);
    }
    return best;
  }
  int nearest(const Match& to, float weight = 0) const { return nearest(to, weight, 0, size()); }
};

// The weight that makes squared differences in displacement count like those in position, when
// each is measured against its spread among `matches`.
float motion_weight(const Matches& matches);

}  // namespace vseg
