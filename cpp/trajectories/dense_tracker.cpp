#include "trajectories/dense_tracker.h"

#include <cmath>
#include <stdexcept>

namespace vseg {
namespace {

// Flow errors grow with speed, so both tests allow this share of the squared displacement.
constexpr float kRelativeTolerance = 0.01f;
constexpr float kRoundTripTolerance = 0.25f;  // px^2 between the start and the way back
constexpr float kBoundaryTolerance = 0.02f;   // squared flow gradient: above any smooth turn
constexpr int kMaxTracksInCell = 2;           // bounds the count where the image shrinks
constexpr int kStructureRadius = 2;           // pixels

float squared(float x, float y) { return x * x + y * y; }

// Counts tracks in square cells.
class Occupancy {
 public:
  Occupancy(int height, int width, int spacing)
      : counts_((height + spacing - 1) / spacing, (width + spacing - 1) / spacing),
        spacing_(spacing) {}

  int& at(float x, float y) {
    return counts_(std::min(int(y) / spacing_, counts_.height() - 1),
                   std::min(int(x) / spacing_, counts_.width() - 1));
  }

 private:
  Image<int> counts_;
  int spacing_;
};

float squared_flow_gradient(FlowView flow, float x, float y) {
  const int column = std::min(int(x + 0.5f), flow.width - 1);
  const int row = std::min(int(y + 0.5f), flow.height - 1);
  const float* left = flow.pixel(row, std::max(column - 1, 0));
  const float* right = flow.pixel(row, std::min(column + 1, flow.width - 1));
  const float* above = flow.pixel(std::max(row - 1, 0), column);
  const float* below = flow.pixel(std::min(row + 1, flow.height - 1), column);
  return (squared(right[0] - left[0], right[1] - left[1]) +
          squared(below[0] - above[0], below[1] - above[1])) /
         4;
}

// The root of the structure tensor's smaller eigenvalue, in grey levels a pixel.
float structure(ByteView grey, int x, int y) {
  int xx = 0, xy = 0, yy = 0;
  for (int row = y - kStructureRadius; row <= y + kStructureRadius; ++row) {
    for (int column = x - kStructureRadius; column <= x + kStructureRadius; ++column) {
      const int across = grey(row, column + 1) - grey(row, column - 1);
      const int down = grey(row + 1, column) - grey(row - 1, column);
      xx += across * across;
      xy += across * down;
      yy += down * down;
    }
  }
  const float smaller = (xx + yy - std::sqrt(squared(xx - yy, 2 * xy))) / 2;
  return std::sqrt(std::max(smaller, 0.f)) / (2 * (2 * kStructureRadius + 1));
}

}  // namespace

DenseTracker::DenseTracker(Options options) : options_(options), store_({options.history, 0}) {
  if (options.spacing < 1) throw std::invalid_argument("spacing must be 1 or more");
}

void DenseTracker::advance(FlowView forward, std::optional<FlowView> backward) {
  const Points& from = store_.positions();
  Points to(store_.size());
  Occupancy occupancy(forward.height, forward.width, options_.spacing);
  for (int i = 0; i < store_.size(); ++i) {
    const auto [dx, dy] = sample(forward, from.x[i], from.y[i]);
    const float x = from.x[i] + dx, y = from.y[i] + dy;
    if (!forward.contains(x, y)) continue;
    const auto [back_x, back_y] = backward ? sample(*backward, x, y) : std::array{-dx, -dy};
    const float allowance = kRelativeTolerance * squared(dx, dy);
    const bool returns = squared(dx + back_x, dy + back_y) <= 2 * allowance + kRoundTripTolerance;
    const bool smooth =
        squared_flow_gradient(forward, from.x[i], from.y[i]) <= allowance + kBoundaryTolerance;
    if (returns && smooth && ++occupancy.at(x, y) <= kMaxTracksInCell) {
      to.x[i] = x;
      to.y[i] = y;
    }
  }
  store_.advance(to);
}

void DenseTracker::seed(ByteView grey) {
  const int spacing = options_.spacing, margin = kStructureRadius + 1;
  Occupancy occupancy(grey.height, grey.width, spacing);
  const Points& live = store_.positions();
  for (int i = 0; i < live.size(); ++i) ++occupancy.at(live.x[i], live.y[i]);
  Points seeds;
  for (int y = spacing / 2; y < grey.height - margin; y += spacing) {
    for (int x = spacing / 2; x < grey.width - margin; x += spacing) {
      if (x < margin || y < margin || occupancy.at(x, y) > 0) continue;
      if (structure(grey, x, y) < options_.min_structure) continue;
      seeds.x.push_back(float(x)), seeds.y.push_back(float(y));
    }
  }
  store_.add(seeds);
}

}  // namespace vseg
