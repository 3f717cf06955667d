#include "trajectories/views.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "image/fast_math.h"
#include "trajectories/random.h"
#include "trajectories/statistics.h"

namespace vseg {
namespace {

constexpr float kFarthest = 100;  // scene radii; keeps the fourth powers of stray points finite
constexpr double kLeastVariance = 1e-10;  // squared radii: below any tracker's noise

double variance(const std::vector<float>& values) {
  const double centre = mean(values);
  double sum = 0;
  for (const float value : values) sum += (value - centre) * (value - centre);
  return sum / values.size();
}

}  // namespace

Views select_tracks(const Views& views, const std::vector<int>& tracks) {
  Views selected(views.size(), Points(int(tracks.size())));
  for (std::size_t frame = 0; frame < views.size(); ++frame) {
    for (std::size_t i = 0; i < tracks.size(); ++i) {
      selected[frame].x[i] = views[frame].x[tracks[i]];
      selected[frame].y[i] = views[frame].y[tracks[i]];
    }
  }
  return selected;
}

std::vector<int> track_lengths(const Views& views) {
  std::vector<int> lengths(views[0].size());
  for (const Points& view : views) {
    for (int i = 0; i < view.size(); ++i) lengths[i] += is_seen(view.x[i]);
  }
  return lengths;
}

std::vector<int> canonical_order(const Views& views) {
  const auto key = [](const Points& view, int i) {
    return is_seen(view.x[i]) ? std::pair(view.x[i], view.y[i]) : std::pair(INFINITY, INFINITY);
  };
  std::vector<int> order = indices(views[0].size());
  std::sort(order.begin(), order.end(), [&](int a, int b) {
    for (const Points& view : views) {
      if (key(view, a) != key(view, b)) return key(view, a) < key(view, b);
    }
    return false;
  });
  Random random(0);
  for (int i = int(order.size()) - 1; i > 0; --i) std::swap(order[i], order[random.below(i + 1)]);
  return order;
}

void normalise(Views& views, const std::vector<int>& sample) {
  std::vector<float> xs, ys;
  for (const Points& view : views) {
    for (const int i : sample) {
      if (!is_seen(view.x[i])) continue;
      xs.push_back(view.x[i]);
      ys.push_back(view.y[i]);
    }
  }
  if (xs.empty()) return;
  const double middle_x = quantile(xs, 0.5), middle_y = quantile(ys, 0.5);
  std::vector<double> squares(xs.size());
  for (std::size_t i = 0; i < xs.size(); ++i) {
    squares[i] = std::pow(xs[i] - middle_x, 2) + std::pow(ys[i] - middle_y, 2);
  }
  double radius = std::sqrt(quantile(squares, 0.75));
  if (radius == 0) radius = std::sqrt(quantile(squares, 1));
  const double scale = radius > 0 ? 1 / radius : 1;
  const auto rescale = [scale](std::vector<float>& values, double middle) {
    for (float& value : values) {
      if (is_seen(value)) value = clamp(float((value - middle) * scale), -kFarthest, kFarthest);
    }
  };
  for (Points& view : views) {
    rescale(view.x, middle_x);
    rescale(view.y, middle_y);
  }
}

Matches matches_between(const Views& views, int from, int to, std::vector<int>& tracks) {
  const Points &before = views[from], &after = views[to];
  Matches matches(before.size());
  tracks.resize(before.size());
  int count = 0;
  for (int i = 0; i < before.size(); ++i) {
    matches.set(count, before.x[i], before.y[i], after.x[i], after.y[i]);
    tracks[count] = i;
    count += is_seen(before.x[i] + after.x[i]);
  }
  matches.resize(count);
  tracks.resize(count);
  return matches;
}

float motion_weight(const Matches& matches) {
  if (matches.size() == 0) return 0;
  return float((variance(matches.x) + variance(matches.y)) /
               (variance(matches.dx) + variance(matches.dy) + kLeastVariance));
}

}  // namespace vseg
