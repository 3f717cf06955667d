// A dense, symmetric, weighted graph and its communities.
#pragma once

#include <vector>

namespace vseg {

struct Edge {
  int node;
  float weight;  // above 0
};

// The edges of each node. Two between the same nodes add up.
using SparseGraph = std::vector<std::vector<Edge>>;

class Graph {
 public:
  explicit Graph(int size) : size_(size), weights_(std::size_t(size) * size) {}

  int size() const { return size_; }
  float* operator[](int node) { return &weights_[std::size_t(node) * size_]; }
  const float* operator[](int node) const { return &weights_[std::size_t(node) * size_]; }
  float degree(int node) const;

  // The graph of `count` groups of nodes. A node with a negative label is left out.
  Graph collapsed(const std::vector<int>& labels, int count) const;

  // Only the edges that are among the `count` strongest of one of their ends. No weight is above 1.
  SparseGraph strongest(int count) const;

 private:
  int size_;
  std::vector<float> weights_;
};

// A label from 0 for each node, by the Louvain method (Blondel et al. 2008). A higher
// `resolution` gives smaller communities.
std::vector<int> communities(const SparseGraph& graph, float resolution);

}  // namespace vseg
