#include "recognition/feature_index.h"

#include <cmath>
#include <limits>

#include "image/simd.h"

namespace vseg {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr int kSplitRounds = 3;
constexpr int kBatch = 16;  // Queries that meet a block of means while it is in the nearest cache.

using Feature = std::array<float, kFeatureLength>;

struct Ranked {
  float score;
  int index;

  bool operator<(const Ranked& other) const {
    return score != other.score ? score > other.score : index < other.index;
  }
};

Feature mean_of(FloatView features, const Ranked* first, const Ranked* last) {
  Feature mean{};
  for (const Ranked* item = first; item != last; ++item) {
    for (int i = 0; i < kFeatureLength; ++i) mean[i] += features(item->index, i);
  }
  for (float& value : mean) value /= float(last - first);
  return mean;
}

// Orders the rows so that each block of them lies close together: two-means, with the halves held
// to whole blocks.
void arrange(FloatView features, Ranked* first, Ranked* last) {
  const int blocks = FeatureBlocks::blocks_for(int(last - first));
  if (blocks < 2) return;
  Ranked* middle = first + blocks / 2 * kBlockWidth;
  for (int round = 0; round < kSplitRounds; ++round) {
    Feature direction = mean_of(features, first, middle);
    const Feature other = mean_of(features, middle, last);
    for (int i = 0; i < kFeatureLength; ++i) direction[i] -= other[i];
    for (Ranked* item = first; item != last; ++item) {
      item->score = dot(features.row(item->index), direction.data());
    }
    std::nth_element(first, middle, last);
  }
  arrange(features, first, middle);
  arrange(features, middle, last);
}

bool any_reaches(const float* block, float bar) {
  int reached = 0;
#pragma omp simd reduction(| : reached)
  for (int i = 0; i < kBlockWidth; ++i) reached |= block[i] >= bar;
  return reached;
}

// Inserts into `best`, which is in descending order, over the entry at `replaced`.
void insert(std::vector<Ranked>& best, int replaced, Ranked item) {
  for (; replaced > 0 && best[replaced - 1].score < item.score; --replaced) {
    best[replaced] = best[replaced - 1];
  }
  best[replaced] = item;
}

}  // namespace

FeatureIndex::Scored::Scored(int blocks)
    : features(blocks), offsets(std::size_t(blocks) * kBlockWidth, -kInfinity) {}

void FeatureIndex::Scored::set(int slot, const float* feature) {
  features.set(slot, feature);
  offsets[slot] = -dot(feature, feature) / 2;
}

FeatureIndex::FeatureIndex(FloatView features, const std::vector<std::int32_t>& labels) {
  const int size = features.height, leaves = FeatureBlocks::blocks_for(size);
  std::vector<Ranked> order(size);
  for (int row = 0; row < size; ++row) order[row].index = row;
  arrange(features, order.data(), order.data() + size);

  members_ = Scored(leaves);
  means_ = Scored(FeatureBlocks::blocks_for(leaves));
  for (int slot = 0; slot < size; ++slot) {
    const int row = order[slot].index;
    members_.set(slot, features.row(row));
    rows_.push_back(row);
    labels_.push_back(labels[row]);
    if (slot % kBlockWidth == 0) {
      const Ranked* end = order.data() + std::min(slot + kBlockWidth, size);
      means_.set(slot / kBlockWidth, mean_of(features, &order[slot], end).data());
    }
  }
}

FeatureIndex::Neighbours FeatureIndex::nearest(FloatView queries, int count, int leaves) const {
  Neighbours found{{queries.height, count, -1}, {queries.height, count, kInfinity}};
  const int all_leaves = members_.features.blocks();
  if (all_leaves == 0) return found;
  constexpr Ranked kNone{-kInfinity, -1};
  std::vector<Ranked> near_leaves(std::min(leaves, all_leaves), kNone), best(count);
  const int slots = int(means_.offsets.size());
  Field batch_scores(kBatch, slots);
  vectorised([&] {
    for (int q = 0; q < queries.height; ++q) {
      const float* query = queries.row(q);
      if (q % kBatch == 0) {
        const int batch = std::min(kBatch, queries.height - q);
        for (int first = 0; first < slots; first += kBlockWidth) {
          for (int each = 0; each < batch; ++each) {
            float* scores = &batch_scores(each, first);
            std::copy_n(&means_.offsets[first], kBlockWidth, scores);
            means_.features.add_block(first / kBlockWidth, queries.row(q + each), scores);
          }
        }
      }
      const float* leaf_scores = &batch_scores(q % kBatch, 0);
      // Queries come in image order, so the last one's leaves set a bar that few others pass.
      float bar = kInfinity;
      for (Ranked& leaf : near_leaves) {
        bar = std::min(bar, leaf.index < 0 ? -kInfinity : leaf_scores[leaf.index]);
        leaf = kNone;
      }
      for (int first = 0; first < slots; first += kBlockWidth) {
        if (!any_reaches(leaf_scores + first, std::max(bar, near_leaves.back().score))) continue;
        for (int leaf = first; leaf < first + kBlockWidth; ++leaf) {
          if (leaf_scores[leaf] >= bar && leaf_scores[leaf] > near_leaves.back().score) {
            insert(near_leaves, int(near_leaves.size()) - 1, {leaf_scores[leaf], leaf});
          }
        }
      }

      std::fill(best.begin(), best.end(), kNone);
      for (const Ranked& leaf : near_leaves) {
        if (leaf.index < 0) break;
        float scores[kBlockWidth];
        const int first = leaf.index * kBlockWidth;
        std::copy_n(&members_.offsets[first], kBlockWidth, scores);
        members_.features.add_block(leaf.index, query, scores);
        if (!any_reaches(scores, best.back().score)) continue;
        for (int i = 0; i < kBlockWidth; ++i) {
          if (!(scores[i] > best.back().score)) continue;
          int rank = 0;
          while (rank < count - 1 && best[rank].index >= 0 &&
                 labels_[best[rank].index] != labels_[first + i]) {
            ++rank;
          }
          if (scores[i] > best[rank].score) insert(best, rank, {scores[i], first + i});
        }
      }
      const float length = dot(query, query);
      for (int rank = 0; rank < count && best[rank].index >= 0; ++rank) {
        found.rows(q, rank) = rows_[best[rank].index];
        found.distances(q, rank) = std::sqrt(std::max(0.f, length - 2 * best[rank].score));
      }
    }
  });
  return found;
}

}  // namespace vseg
