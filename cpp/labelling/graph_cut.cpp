#include "labelling/graph_cut.h"

#include <cmath>

#include "image/fast_math.h"
#include "image/filters.h"
#include "image/simd.h"
#include "labelling/grid_flow.h"

namespace vseg {
namespace {

// Capacities are integers; coarse steps saturate edges in fewer augmentations.
constexpr float kUnitsPerLogOdds = 16;
constexpr float kLargestLogOdds = 1000;
// The outline may close over pixels this far from any that favour the object.
constexpr int kCoarseMargin = 6, kFineMargin = 4;
// A thin part that the coarse cut missed stays in play if its log-odds are this strong.
constexpr float kThinPartOdds = 2;
// Of the blurred coarse mask. It leaves a band of four pixels to the fine cut.
constexpr float kBandEdge = 0.12f;
// 8-bit Lab stretches lightness 2.55 times; this undoes most of that, squared.
constexpr float kLightnessWeight = 0.25f;
// Squared Lab units: keeps noise from passing for edges in a flat image.
constexpr float kLeastContrast = 4;
// The share of the price that remains on the strongest edge, which keeps outlines tidy.
constexpr float kEdgePrice = 0.04f;

Rect window_around_object(FloatView log_odds, int margin) {
  int top = log_odds.height, bottom = -1, left = log_odds.width, right = -1;
  for (int y = 0; y < log_odds.height; ++y) {
    const float* row = log_odds.row(y);
    int first = log_odds.width, last = -1;
#pragma omp simd reduction(min : first) reduction(max : last)
    for (int x = 0; x < log_odds.width; ++x) {
      first = std::min(first, row[x] > 0 ? x : log_odds.width);
      last = std::max(last, row[x] > 0 ? x : -1);
    }
    if (last < 0) continue;
    top = std::min(top, y), bottom = y;
    left = std::min(left, first), right = std::max(right, last);
  }
  if (bottom < 0) return {};
  return Rect{left, top, right + 1 - left, bottom + 1 - top}.grown(margin, log_odds.height,
                                                                   log_odds.width);
}

float squared_distance(const std::uint8_t* p, const std::uint8_t* q) {
  return kLightnessWeight * square(p[0] - q[0]) + square(p[1] - q[1]) + square(p[2] - q[2]);
}

float mean_contrast(ColourView lab) {
  constexpr int kRowStep = 8;
  float sum = 0, count = 1;
  for (int y = 0; y + 1 < lab.height; y += kRowStep) {
    for (int x = 0; x + 1 < lab.width; x += 2, count += 2) {
      sum += squared_distance(lab.pixel(y, x), lab.pixel(y, x + 1)) +
             squared_distance(lab.pixel(y, x), lab.pixel(y + 1, x));
    }
  }
  return std::max(sum / count, kLeastContrast);
}

void link_neighbours(GridFlow& graph, ColourView lab, const Rect& window, float smoothness) {
  constexpr int kNeighbours[4][2] = {{0, 1}, {1, -1}, {1, 0}, {1, 1}};
  const float falloff = -0.5f / mean_contrast(lab);
  for (int k = 0; k < 4; ++k) {
    const int down = kNeighbours[k][0], across = kNeighbours[k][1], direction = 4 + k;
    // With these shares a straight outline costs `smoothness` per pixel at any multiple of 45 deg.
    const float price = kUnitsPerLogOdds * smoothness * (down && across ? 0.293f : 0.414f);
    const int first = across < 0, count = window.width - std::abs(across);
    for (int y = 0; y + down < window.height; ++y) {
      const std::uint8_t* here = lab.pixel(window.top + y, window.left + first);
      const std::uint8_t* there = here + 3 * (down * lab.width + across);
      const int node = (y + 1) * (window.width + 2) + first + 1;
      GridFlow::Capacity* forth = graph.capacities(direction) + node;
#pragma omp simd
      for (int x = 0; x < count; ++x) {
        const float likeness = fast_exp(falloff * squared_distance(here + 3 * x, there + 3 * x));
        forth[x] = GridFlow::Capacity(price * (kEdgePrice + (1 - kEdgePrice) * likeness) + 0.5f);
      }
      std::copy_n(forth, count, graph.capacities(7 - direction) + node + graph.step(direction));
    }
  }
}

void link_terminals(GridFlow& graph, FloatView log_odds, const Rect& window) {
  for (int y = 0; y < window.height; ++y) {
    const float* row = log_odds.pixel(window.top + y, window.left);
    std::int32_t* terminals = graph.terminals() + (y + 1) * (window.width + 2) + 1;
#pragma omp simd
    for (int x = 0; x < window.width; ++x) {
      terminals[x] = int(kUnitsPerLogOdds * clamp(row[x], -kLargestLogOdds, kLargestLogOdds));
    }
  }
}

Image<std::uint8_t> exact_cut(FloatView log_odds, ColourView lab, float smoothness, int margin) {
  Image<std::uint8_t> mask(lab.height, lab.width);
  const Rect window = vectorised([&] { return window_around_object(log_odds, margin); });
  if (window.height == 0) return mask;

  GridFlow graph(window.height + 2, window.width + 2);
  vectorised([&] {
    link_terminals(graph, log_odds, window);
    link_neighbours(graph, lab, window, smoothness);
  });
  graph.solve();
  for (int y = 0; y < window.height; ++y) {
    graph.mark_source_side((y + 1) * (window.width + 2) + 1, window.width,
                           &mask(window.top + y, window.left));
  }
  return mask;
}

// Settles the pixels that lie clear of the coarse outline, unless they argue against it.
Image<float> settled(FloatView log_odds, ByteView coarse) {
  Image<float> side(coarse.height, coarse.width);
  std::copy(coarse.begin(), coarse.end(), &side[0]);
  Image<float> odds = enlarge(box_mean(side, 1), 2, log_odds.height, log_odds.width);
  for (int i = 0; i < log_odds.size(); ++i) {
    const float share = odds[i], own = log_odds[i];
    const bool inside = (share > 1 - kBandEdge) & (own > -kThinPartOdds);
    const bool outside = (share < kBandEdge) & (own < kThinPartOdds);
    const float pull = kLargestLogOdds * (inside - outside);
    odds[i] = own + pull;
  }
  return odds;
}

}  // namespace

Image<std::uint8_t> graph_cut(FloatView log_odds, ColourView lab, float smoothness) {
  return exact_cut(log_odds, lab, smoothness, 2 * kCoarseMargin);
}

Image<std::uint8_t> quick_graph_cut(FloatView log_odds, ColourView lab, float smoothness) {
  if (std::min(lab.height, lab.width) < 2) return graph_cut(log_odds, lab, smoothness);
  const auto coarse =
      exact_cut(vectorised([&] { return halve(log_odds); }), vectorised([&] { return halve(lab); }),
                smoothness / 2, kCoarseMargin);
  return exact_cut(vectorised([&] { return settled(log_odds, coarse); }), lab, smoothness,
                   kFineMargin);
}

}  // namespace vseg
