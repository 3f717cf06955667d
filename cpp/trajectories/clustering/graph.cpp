#include "trajectories/clustering/graph.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "image/float_bits.h"
#include "image/simd.h"
#include "trajectories/statistics.h"

namespace vseg {
namespace {

constexpr int kMaxSweeps = 10;  // later ones move a handful of nodes

// Moves each node to the neighbouring community that raises modularity most, until none moves.
std::vector<int> move_nodes(const SparseGraph& graph, float resolution) {
  const int size = int(graph.size());
  std::vector<float> degrees(size), links(size);
  for (int node = 0; node < size; ++node) {
    for (const Edge& edge : graph[node]) degrees[node] += edge.weight;
  }
  const float total = std::accumulate(degrees.begin(), degrees.end(), 0.f);
  std::vector<float> volumes = degrees;
  std::vector<int> labels = indices(size), met(size + 1);
  std::vector<char> unsettled(size, true);  // a neighbour has moved since the node was last seen
  bool moved = true;
  for (int sweep = 0; moved && sweep < kMaxSweeps; ++sweep) {
    moved = false;
    for (int node = 0; node < size; ++node) {
      if (!std::exchange(unsettled[node], false)) continue;
      int count = 0;
      for (const auto& [other, weight] : graph[node]) {
        if (other == node) continue;
        met[count] = labels[other];
        count += links[labels[other]] == 0;
        links[labels[other]] += weight;
      }
      int best = labels[node];
      volumes[best] -= degrees[node];
      const float by_chance = resolution * degrees[node] / total;
      float most = links[best] - by_chance * volumes[best];
      for (int i = 0; i < count; ++i) {
        const float gain = std::exchange(links[met[i]], 0) - by_chance * volumes[met[i]];
        if (gain > most) most = gain, best = met[i];
      }
      volumes[best] += degrees[node];
      if (std::exchange(labels[node], best) == best) continue;
      moved = true;
      for (const Edge& edge : graph[node]) unsettled[edge.node] |= labels[edge.node] != best;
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

SparseGraph collapsed(const SparseGraph& graph, const std::vector<int>& labels, int count) {
  Graph sums(count);
  for (std::size_t node = 0; node < graph.size(); ++node) {
    for (const Edge& edge : graph[node]) sums[labels[node]][labels[edge.node]] += edge.weight;
  }
  SparseGraph groups(count);
  for (int a = 0; a < count; ++a) {
    for (int b = 0; b < count; ++b) {
      if (sums[a][b] > 0) groups[a].push_back({b, sums[a][b]});
    }
  }
  return groups;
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

SparseGraph Graph::strongest(int count) const {
  SparseGraph sparse(size_);
  for (auto& edges : sparse) edges.reserve(3 * count);
  std::vector<int> kept(size_ + 1);
  vectorised([&] {
    for (int node = 0; node < size_; ++node) {
      const float* row = (*this)[node];
      // Bisection on the bits of the weights finds the bar to within 3%, and has no branches.
      std::int32_t bar = 1;
      for (std::int32_t step = 1 << 29; step >= 1 << 18; step /= 2) {
        int above = 0;
        for (int i = 0; i < size_; ++i) above += bits_of(row[i]) >= bar + step;
        bar += above >= count ? step : 0;
      }
      int found = 0;
      for (int i = 0; i < size_; ++i) kept[found] = i, found += bits_of(row[i]) >= bar;
      for (int i = 0; i < found; ++i) {
        sparse[node].push_back({kept[i], row[kept[i]]});
        sparse[kept[i]].push_back({node, row[kept[i]]});
      }
    }
  });
  return sparse;
}

std::vector<int> communities(const SparseGraph& graph, float resolution) {
  std::vector<int> labels = move_nodes(graph, resolution);
  const int count = renumber(labels);
  if (count == int(graph.size())) return labels;
  const std::vector<int> coarser = communities(collapsed(graph, labels, count), resolution);
  for (int& label : labels) label = coarser[label];
  return labels;
}

}  // namespace vseg
