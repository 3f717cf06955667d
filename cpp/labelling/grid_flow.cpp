#include "labelling/grid_flow.h"

#include <algorithm>
#include <cstdlib>
#include <limits>

#include "image/simd.h"

namespace vseg {
namespace {

constexpr int kUnreachable = std::numeric_limits<int>::max();

}  // namespace

GridFlow::GridFlow(int height, int width)
    : steps_{-width - 1, -width, -width + 1, -1, 1, width - 1, width, width + 1},
      terminal_(height * width),
      residual_(kDirections * terminal_.size()),
      tree_(terminal_.size()),
      parent_(terminal_.size(), kTerminal),
      is_active_(terminal_.size()),
      depth_(terminal_.size(), 1),
      checked_at_(terminal_.size()) {}

void GridFlow::solve() {
  plant_trees();
  while (!active_.empty()) {
    const int node = active_.front();
    active_.pop_front();
    is_active_[node] = false;
    grow_from(node);
  }
}

// Every path leaves the source tree somewhere, so only that tree's rim needs to start active.
void GridFlow::plant_trees() {
  const int nodes = int(terminal_.size());
  const std::int32_t* terminals = terminal_.data();
  Tree* trees = tree_.data();
  std::uint8_t* active = is_active_.data();
  vectorised([=, steps = steps_] {
    VSEG_INDEPENDENT
    for (int node = 0; node < nodes; ++node) {
      trees[node] = Tree(kSource * (terminals[node] > 0) + kSink * (terminals[node] < 0));
    }
    for (const int step : steps) {
      VSEG_INDEPENDENT
      for (int node = steps.back(); node < nodes - steps.back(); ++node) {
        active[node] |= (trees[node] == kSource) & (trees[node + step] != kSource);
      }
    }
  });
  for (int node = 0; node < nodes; ++node) {
    if (active[node]) active_.push_back(node);
  }
}

void GridFlow::activate(int node) {
  if (is_active_[node]) return;
  is_active_[node] = true;
  active_.push_back(node);
}

void GridFlow::make_orphan(int node) {
  parent_[node] = kOrphan;
  orphans_.push_back(node);
}

void GridFlow::grow_from(int node) {
  const Tree tree = tree_[node];
  if (tree == kFree) return;
  for (int direction = 0; direction < kDirections; ++direction) {
    const int next = node + step(direction);
    while (tree_[next] != tree && outward(tree, node, direction) > 0) {
      if (tree_[next] == kFree) {
        tree_[next] = tree;
        parent_[next] = opposite(direction);
        depth_[next] = depth_[node] + 1;
        checked_at_[next] = checked_at_[node];
        activate(next);
        break;
      }
      if (tree == kSource) {
        augment(node, direction);
      } else {
        augment(next, opposite(direction));
      }
      if (tree_[node] != tree) return;
    }
  }
}

void GridFlow::augment(int source_end, int direction) {
  const int sink_end = source_end + step(direction);
  const int amount = std::min({int(residual(source_end, direction)),
                               bottleneck(kSource, source_end), bottleneck(kSink, sink_end)});
  residual(source_end, direction) -= amount;
  residual(sink_end, opposite(direction)) += amount;
  push(kSource, source_end, amount);
  push(kSink, sink_end, amount);
  ++time_;
  for (; !orphans_.empty(); orphans_.pop_front()) adopt(orphans_.front());
}

int GridFlow::bottleneck(Tree tree, int node) {
  int least = kUnreachable;
  while (parent_[node] != kTerminal) {
    const int up = parent_[node];
    node += step(up);
    least = std::min<int>(least, outward(tree, node, opposite(up)));
  }
  return std::min(least, std::abs(terminal_[node]));
}

void GridFlow::push(Tree tree, int node, int amount) {
  while (parent_[node] != kTerminal) {
    const int up = parent_[node], parent = node + step(up);
    outward(tree, node, up) += amount;
    if ((outward(tree, parent, opposite(up)) -= amount) == 0) make_orphan(node);
    node = parent;
  }
  if ((terminal_[node] += tree == kSource ? -amount : amount) == 0) make_orphan(node);
}

int GridFlow::distance_to_terminal(int start) {
  int distance = 0, node = start;
  for (; checked_at_[node] != time_; node += step(parent_[node]), ++distance) {
    if (parent_[node] == kOrphan) return kUnreachable;
    if (parent_[node] == kTerminal) {
      checked_at_[node] = time_;
      depth_[node] = 1;
      break;
    }
  }
  distance += depth_[node];
  int depth = distance;
  for (node = start; checked_at_[node] != time_; node += step(parent_[node])) {
    checked_at_[node] = time_;
    depth_[node] = depth--;
  }
  return distance;
}

void GridFlow::adopt(int orphan) {
  const Tree tree = tree_[orphan];
  int nearest = kUnreachable, best = kOrphan;
  for (int direction = 0; direction < kDirections; ++direction) {
    const int next = orphan + step(direction);
    if (tree_[next] != tree || outward(tree, next, opposite(direction)) == 0) continue;
    const int distance = distance_to_terminal(next);
    if (distance < nearest) nearest = distance, best = direction;
  }
  if (best != kOrphan) {
    parent_[orphan] = best;
    checked_at_[orphan] = time_;
    depth_[orphan] = nearest + 1;
    return;
  }
  tree_[orphan] = kFree;
  for (int direction = 0; direction < kDirections; ++direction) {
    const int next = orphan + step(direction);
    if (tree_[next] != tree) continue;
    if (outward(tree, next, opposite(direction)) > 0) activate(next);
    if (parent_[next] == opposite(direction)) make_orphan(next);
  }
}

}  // namespace vseg
