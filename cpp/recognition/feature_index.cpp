#include "recognition/feature_index.h"

#include <cmath>
#include <limits>

#include "image/float_bits.h"
#include "image/simd.h"

namespace vseg {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kLowest = std::numeric_limits<float>::lowest();  // Empty slots score less still.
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

// Scores are q.f - f.f / 2, which grows as the distance from the query q shrinks.
void set_for_scoring(FeatureBlocks& blocks, int slot, const float* feature) {
  const RoundedFeature rounded(feature);
  blocks.set(slot, rounded, -rounded.squared_length() / 2);
}

// Ranking is done by counting and masking, without a branch: sorted lists mispredict so often that
// they cost more than the scores do.

// How many of `count` scores come before the one at `place`. Of equal ones, the earlier does.
int rank_of(const float* scores, int count, int place) {
  const float own = scores[place];
  int rank = 0;
#pragma omp simd reduction(+ : rank)
  for (int i = 0; i < count; ++i) rank += (scores[i] > own) | ((scores[i] == own) & (i < place));
  return rank;
}

// A bar that at least `wanted` scores reach, and seldom many more: so many lanes peak above it.
float bar_for(const float* scores, int count, int wanted) {
  if (wanted > kBlockWidth) return kLowest;
  float peaks[kBlockWidth], bar = kLowest;
  std::fill_n(peaks, kBlockWidth, kLowest);
  for (int first = 0; first < count; first += kBlockWidth) {
#pragma omp simd
    for (int i = 0; i < kBlockWidth; ++i) peaks[i] = larger(peaks[i], scores[first + i]);
  }
  int reaching[kBlockWidth] = {};
  for (const float peak : peaks) {
#pragma omp simd
    for (int i = 0; i < kBlockWidth; ++i) reaching[i] += peak >= peaks[i];
  }
#pragma omp simd reduction(max : bar)
  for (int i = 0; i < kBlockWidth; ++i) {
    const float peak = peaks[i];
    bar = larger(bar, reaching[i] >= wanted ? peak : kLowest);
  }
  return bar;
}

// Finds the highest among whole blocks of scores. It keeps its memory from query to query.
class Shortlist {
 public:
  Shortlist(int count, int wanted)
      : wanted_(wanted), scores_(count), places_(count), best_(wanted + 1) {}

  // Their places, best first.
  const int* of(const float* scores) {
    const int count = int(scores_.size());
    const float bar = bar_for(scores, count, wanted_);
    int passed = 0;
    for (int first = 0; first < count; first += kBlockWidth) {
      std::uint32_t flags = 0;
#pragma omp simd reduction(| : flags)
      for (int i = 0; i < kBlockWidth; ++i) flags |= std::uint32_t(scores[first + i] >= bar) << i;
      for (; flags != 0; flags &= flags - 1, ++passed) {
        const int place = first + lowest_bit(flags);
        places_[passed] = place, scores_[passed] = scores[place];
      }
    }
    const int padded = FeatureBlocks::blocks_for(passed) * kBlockWidth;
    std::fill(scores_.begin() + passed, scores_.begin() + padded, -kInfinity);
    for (int i = 0; i < passed; ++i) {
      best_[std::min(rank_of(scores_.data(), padded, i), wanted_)] = places_[i];
    }
    return best_.data();
  }

 private:
  int wanted_;
  std::vector<float> scores_;
  std::vector<int> places_, best_;
};

void strike_out(std::int32_t label, const std::int32_t* labels, float* scores) {
#pragma omp simd
  for (int i = 0; i < kBlockWidth; ++i) {
    const float score = scores[i];
    scores[i] = labels[i] == label ? -kInfinity : score;
  }
}

}  // namespace

FeatureIndex::FeatureIndex(FloatView features, const std::vector<std::int32_t>& labels) {
  const int size = features.height, leaves = FeatureBlocks::blocks_for(size);
  std::vector<Ranked> order(size);
  for (int row = 0; row < size; ++row) order[row].index = row;
  arrange(features, order.data(), order.data() + size);

  members_ = FeatureBlocks(size);
  means_ = FeatureBlocks(leaves);
  for (int slot = 0; slot < size; ++slot) {
    const int row = order[slot].index;
    set_for_scoring(members_, slot, features.row(row));
    rows_.push_back(row);
    labels_.push_back(labels[row]);
    if (slot % kBlockWidth == 0) {
      const Ranked* end = order.data() + std::min(slot + kBlockWidth, size);
      set_for_scoring(means_, slot / kBlockWidth, mean_of(features, &order[slot], end).data());
    }
  }
  labels_.resize(leaves * kBlockWidth);
}

FeatureIndex::Neighbours FeatureIndex::nearest(FloatView queries, int count, int leaves) const {
  Neighbours found{{queries.height, count, -1}, {queries.height, count, kInfinity}};
  leaves = std::min(leaves, members_.blocks());
  if (leaves == 0) return found;
  Field leaf_scores(kBatch, means_.blocks() * kBlockWidth), scores(leaves, kBlockWidth);
  std::vector<RoundedFeature> batch;
  Shortlist shortlist(leaf_scores.width(), leaves);
  vectorised([&] {
    for (int q = 0; q < queries.height; ++q) {
      if (q % kBatch == 0) {
        batch.clear();
        for (int row = q; row < std::min(q + kBatch, queries.height); ++row) {
          batch.emplace_back(queries.row(row));
        }
        for (int block = 0; block < means_.blocks(); ++block) {
          for (int each = 0; each < int(batch.size()); ++each) {
            means_.multiply(block, batch[each], &leaf_scores(each, block * kBlockWidth));
          }
        }
      }
      const RoundedFeature& query = batch[q % kBatch];
      const int* near = shortlist.of(&leaf_scores(q % kBatch, 0));
      for (int i = 0; i < leaves; ++i) members_.multiply(near[i], query, &scores(i, 0));
      const float length = query.squared_length();
      for (int rank = 0; rank < count; ++rank) {
        const int place =
            place_of_largest(&scores[0], scores.size(), [](float own) { return own; });
        if (scores[place] < kLowest) break;
        const int slot = near[place / kBlockWidth] * kBlockWidth + place % kBlockWidth;
        found.rows(q, rank) = rows_[slot];
        found.distances(q, rank) = std::sqrt(std::max(0.f, length - 2 * scores[place]));
        for (int i = 0; i < leaves && rank + 1 < count; ++i) {
          strike_out(labels_[slot], &labels_[near[i] * kBlockWidth], &scores(i, 0));
        }
      }
    }
  });
  return found;
}

}  // namespace vseg
