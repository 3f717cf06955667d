#include "trajectories/clustering/views.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "image/fast_math.h"
#include "trajectories/random.h"
#include "trajectories/statistics.h"

namespace vseg {
namespace {

constexpr float kFarthest = 100;  // scene radii; keeps the fourth powers of stray points finite

}  // namespace

Views select_tracks(const Views& views, const Members& tracks) {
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

Members canonical_order(const Views& views, int seed) {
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
  Random(seed).shuffle(order);
  return order;
}

void normalise(Views& views, int count) {
  std::vector<float> xs, ys;
  const int frames = int(views.size());
  for (int i = 0; i < count; ++i) {  // One position of each track, in changing frames.
    for (int later = 0; later < frames; ++later) {
      const Points& view = views[(i + later) % frames];
      if (!is_seen(view.x[i])) continue;
      xs.push_back(view.x[i]);
      ys.push_back(view.y[i]);
      break;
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
      const float scaled = clamp(float((value - middle) * scale), -kFarthest, kFarthest);
      value = is_seen(value) ? scaled : value;
    }
  };
  for (Points& view : views) {
    rescale(view.x, middle_x);
    rescale(view.y, middle_y);
  }
}

int typical_length(const Views& views) { return std::max(quantile(track_lengths(views), 0.25), 2); }

std::vector<Members> members_by_label(const std::vector<int>& labels, int least_size) {
  std::vector<Members> groups;
  for (int i = 0; i < int(labels.size()); ++i) {
    if (labels[i] >= int(groups.size())) groups.resize(labels[i] + 1);
    if (labels[i] >= 0) groups[labels[i]].push_back(i);
  }
  const auto small = [&](const Members& members) { return int(members.size()) < least_size; };
  groups.erase(std::remove_if(groups.begin(), groups.end(), small), groups.end());
  return groups;
}

}  // namespace vseg
