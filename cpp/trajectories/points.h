// Image points and their displacements, one array for each coordinate so that loops vectorise.
#pragma once

#include <limits>
#include <vector>

namespace vseg {

// The coordinate of a point in a frame that does not show it.
inline constexpr float kUnseen = std::numeric_limits<float>::quiet_NaN();

inline bool is_seen(float coordinate) { return coordinate == coordinate; }

struct Points {
  std::vector<float> x, y;

  Points() = default;
  explicit Points(int count) : x(count, kUnseen), y(count, kUnseen) {}
  int size() const { return int(x.size()); }
};

// Points at (x, y) in one frame and at (x + dx, y + dy) in another.
struct Matches {
  std::vector<float> x, y, dx, dy;

  Matches() = default;
  explicit Matches(int count) { resize(count); }
  int size() const { return int(x.size()); }
  void resize(int count) {
    for (auto* column : {&x, &y, &dx, &dy}) column->resize(count);
  }
  void set(int i, float from_x, float from_y, float to_x, float to_y) {
    x[i] = from_x;
    y[i] = from_y;
    dx[i] = to_x - from_x;
    dy[i] = to_y - from_y;
  }
};

}  // namespace vseg
