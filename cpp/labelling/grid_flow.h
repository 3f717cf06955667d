#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <deque>
#include <vector>

namespace vseg {

// Minimum cut of an 8-connected grid by the two search trees of Boykov and Kolmogorov (2004).
// Nodes are numbered row by row. The outer ring of nodes must stay without capacities.
class GridFlow {
 public:
  static constexpr int kDirections = 8;
  using Capacity = std::int16_t;

  GridFlow(int height, int width);

  // Direction d and direction 7 - d are opposite; 4 to 7 are right, and the three below.
  int step(int direction) const { return steps_[direction]; }

  // Capacity from the source when positive, to the sink when negative.
  std::int32_t* terminals() { return terminal_.data(); }
  Capacity* capacities(int direction) { return &residual_[direction * terminal_.size()]; }

  void solve();
  void mark_source_side(int first, int count, std::uint8_t* marks) const {
    std::transform(&tree_[first], &tree_[first + count], marks,
                   [](Tree tree) { return tree == kSource; });
  }

 private:
  enum Tree : std::uint8_t { kFree, kSource, kSink };
  // Values of parent_ beside the directions.
  static constexpr std::uint8_t kTerminal = kDirections, kOrphan = kDirections + 1;

  static int opposite(int direction) { return kDirections - 1 - direction; }
  Capacity& residual(int node, int direction) { return capacities(direction)[node]; }
  // The capacity by which `tree` can grow from `node` in `direction`.
  Capacity& outward(Tree tree, int node, int direction) {
    return tree == kSource ? residual(node, direction)
                           : residual(node + step(direction), opposite(direction));
  }

  void plant_trees();
  void activate(int node);
  void make_orphan(int node);
  void grow_from(int node);
  void augment(int source_end, int direction);
  int bottleneck(Tree tree, int node);
  void push(Tree tree, int node, int amount);
  int distance_to_terminal(int node);
  void adopt(int orphan);

  std::array<int, kDirections> steps_;
  std::vector<std::int32_t> terminal_;
  std::vector<Capacity> residual_;
  std::vector<Tree> tree_;
  std::vector<std::uint8_t> parent_, is_active_;
  // A node's depth is known to be right if it was checked since the last augmentation.
  std::vector<int> depth_, checked_at_;
  int time_ = 0;
  std::deque<int> active_, orphans_;
};

}  // namespace vseg
