#include "trajectories/graph.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "trajectories/statistics.h"

namespace vseg {
namespace {

constexpr int kMaxSweeps = 10;  // later ones move a handful of nodes

// Moves each node to the neighbouring community that raises modularity most, until none moves.
std::vector<int> move_nodes(const Graph& graph, float resolution) {
  const int size = graph.size();
  std::vector<std::vector<int>> neighbours(size);
  std::vector<float> degrees(size), links(size);
  for (int node = 0; node < size; ++node) {
    for (int other = 0; other < size; ++other) {
      if (graph[node][other] == 0) continue;
      degrees[node] += graph[node][other];
      if (other != node) neighbours[node].push_back(other);
    }
  }
  const float total = std::accumulate(degrees.begin(), degrees.end(), 0.f);
  std::vector<float> volumes = degrees;
  std::vector<int> labels = indices(size);
  bool moved = true;
  for (int sweep = 0; moved && sweep < kMaxSweeps; ++sweep) {
    moved = false;
    for (int node = 0; node < size; ++node) {
      for (const int other : neighbours[node]) links[labels[other]] += graph[node][other];
      int best = labels[node];
      volumes[best] -= degrees[node];
      const float by_chance = resolution * degrees[node] / total;
      const auto gain = [&](int label) { return links[label] - by_chance * volumes[label]; };
      for (const int other : neighbours[node]) {
        if (gain(labels[other]) > gain(best)) best = labels[other];
      }
      for (const int other : neighbours[node]) links[labels[other]] = 0;
      moved |= best != labels[node];
      labels[node] = best;
      volumes[best] += degrees[node];
    }
  }
  return labels;
}

// Closes the gaps between labels, and returns their number.
int renumber(std::vector<int>& labels) {
  std::vector<int> numbers(labels.size(), -1);
  int count = 0;
  for (int& label : labels) {
    if (numbers[label] < 0) numbers[label] = count++;
    label = numbers[label];
  }
  return count;
}

}  // namespace

float Graph::degree(int node) const {
  return std::accumulate((*this)[node], (*this)[node] + size_, 0.f);
}

Graph Graph::collapsed(const std::vector<int>& labels, int count) const {
  std::vector<float> rows(std::size_t(count) * size_);
  for (int node = 0; node < size_; ++node) {
    if (labels[node] < 0) continue;
    float* row = &rows[std::size_t(labels[node]) * size_];
    std::transform(row, row + size_, (*this)[node], row, std::plus());
  }
  Graph groups(count);
  for (int group = 0; group < count; ++group) {
    for (int node = 0; node < size_; ++node) {
      if (labels[node] >= 0) groups[group][labels[node]] += rows[std::size_t(group) * size_ + node];
    }
  }
  return groups;
}

Graph Graph::strongest(int count) const {
  Graph sparse(size_);
  std::vector<float> maxima(std::min(2 * count, size_));
  std::vector<int> candidates(size_);
  const int width = int(maxima.size());
  for (int node = 0; node < size_; ++node) {
    const float* row = (*this)[node];
    // The maxima of interleaved parts of the row give a bar that rules out most of it at once.
    std::fill(maxima.begin(), maxima.end(), 0.f);
    for (int first = 0; first < size_; first += width) {
      for (int i = 0; i < std::min(width, size_ - first); ++i)
        maxima[i] = std::max(maxima[i], row[first + i]);
    }
    std::nth_element(maxima.begin(), maxima.begin() + count - 1, maxima.end(), std::greater());
    const float bar = maxima[count - 1];
    auto end = candidates.begin();
    for (int other = 0; other < size_; ++other) {
      *end = other;
      end += row[other] >= bar;
    }
    const auto last = candidates.begin() + count - 1;
    std::nth_element(candidates.begin(), last, end,
                     [row](int a, int b) { return row[a] > row[b]; });
    for (auto other = candidates.begin(); other != end; ++other) {
      if (row[*other] < row[*last]) continue;
      sparse[node][*other] += row[*other];
      sparse[*other][node] += row[*other];
    }
  }
  return sparse;
}

std::vector<int> communities(const Graph& graph, float resolution) {
  std::vector<int> labels = move_nodes(graph, resolution);
  const int count = renumber(labels);
  if (count == graph.size()) return labels;
  const std::vector<int> coarser = communities(graph.collapsed(labels, count), resolution);
  for (int& label : labels) label = coarser[label];
  return labels;
}

}  // namespace vseg
