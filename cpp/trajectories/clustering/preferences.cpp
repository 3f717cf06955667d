#include "trajectories/clustering/preferences.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "image/fast_math.h"
#include "image/float_bits.h"
#include "image/simd.h"
#include "trajectories/affine.h"
#include "trajectories/random.h"
#include "trajectories/statistics.h"

namespace vseg {
namespace {

constexpr int kMaxPairs = 32;  // of frames: a bit for each
constexpr int kMotions = 128;  // for each pair
constexpr int kWordBits = 32, kWords = kMotions / kWordBits;
constexpr int kSampleSize = 5;    // matches that propose a motion; three would fit their noise
constexpr int kMaxAttempts = 6;   // to find a member that the sample lacks
constexpr int kDoubtedPairs = 3;  // count as disagreement, against tracks that have barely met
constexpr int kGaps = 6;          // lengths of gap between the frames of a pair
constexpr float kLeastMisfit = 1e-9f, kWorstMisfit = 1;  // squared radii
constexpr int kBlock = 32;                               // tracks that are ranked side by side

// Residuals are ranked by their bits, in steps of 6%.
constexpr int kDroppedBits = 19, kRankBits = 31 - kDroppedBits;
using Rank = std::int16_t;

// Unlike the instruction for it, this vectorises.
int count_bits(std::uint32_t bits) {
  bits -= bits >> 1 & 0x55555555;
  bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
  return int(((bits + (bits >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24);
}

struct Proposal {
  Affine motion;
  std::array<int, kSampleSize> sample;
};

// Fits a random match and some near it: each is the nearest in a random run of the matches.
Proposal propose(const TrackMatches& matches, float weight, int rank, Random& random) {
  const int count = matches.size(), run = std::max(count / rank, 1);
  Proposal proposal;
  auto& sample = proposal.sample;
  sample[0] = random.below(count);
  for (auto member = sample.begin() + 1; member != sample.end(); ++member) {
    for (int attempt = 0; attempt < kMaxAttempts; ++attempt) {
      const int start = random.below(count - run + 1);
      const int nearest = matches.nearest(matches[sample[0]], weight, start, start + run);
      *member = nearest < 0 ? sample[0] : nearest;
      if (std::find(sample.begin(), member, *member) == member) break;
    }
  }
  AffineFit fit;
  for (const int member : sample) fit.add(matches, member);
  proposal.motion = fit.solve();
  return proposal;
}

// For each of a block's tracks, the highest rank that at most `preferred` motions lie below.
std::array<Rank, kBlock> preference_bars(const Rank (&ranks)[kMotions][kBlock], Rank preferred) {
  std::array<Rank, kBlock> bars;
  bars.fill(0);
  for (Rank step = 1 << (kRankBits - 1); step > 0; step /= 2) {
    Rank below[kBlock] = {}, trial[kBlock];
    for (int i = 0; i < kBlock; ++i) trial[i] = bars[i] + step;
    for (const auto& row : ranks) {
#pragma omp simd
      for (int i = 0; i < kBlock; ++i) below[i] += row[i] < trial[i];
    }
    for (int i = 0; i < kBlock; ++i) bars[i] = below[i] <= preferred ? trial[i] : bars[i];
  }
  return bars;
}

// Which of the tracks so far prefer each motion: a byte for each, in tiles that suit the cache.
class Supporters {
 public:
  Supporters(int tracks, int pairs)
      : pairs_(pairs), flags_((tracks / kTile + 1) * pairs * kMotions * kTile) {}

  // Enters the next track, and writes how many preferences it shares with each earlier one.
  void add(const std::uint32_t* preferred, float* common) {
    int motions[kMaxPairs * kMotions], count = 0;
    for (int word = 0; word < pairs_ * kWords; ++word) {
      for (std::uint32_t bits = preferred[word]; bits != 0; bits &= bits - 1) {
        motions[count++] = word * kWordBits + lowest_bit(bits);
      }
    }
    for (int first = 0; first < tracks_; first += kTile) {
      for (int start = 0; start < count; start += UINT8_MAX) {
        // No sum outgrows its byte, so whole words can be added.
        std::uint64_t words[kTile / 8] = {};
        for (int k = start; k < std::min(count, start + UINT8_MAX); ++k) {
          const std::uint8_t* flags = &flag(motions[k], first);
          for (int i = 0; i < kTile / 8; ++i) {
            std::uint64_t word;
            std::memcpy(&word, flags + 8 * i, sizeof word);
            words[i] += word;
          }
        }
        std::uint8_t sums[kTile];
        std::memcpy(sums, words, sizeof sums);
        for (int i = 0; i < std::min(kTile, tracks_ - first); ++i) common[first + i] += sums[i];
      }
    }
    for (int k = 0; k < count; ++k) flag(motions[k], tracks_) = 1;
    ++tracks_;
  }

 private:
  static constexpr int kTile = 64;

  std::uint8_t& flag(int motion, int track) {
    return flags_[(track / kTile * pairs_ * kMotions + motion) * kTile + track % kTile];
  }

  int pairs_;
  std::vector<std::uint8_t> flags_;
  int tracks_ = 0;
};

}  // namespace

Preferences::Preferences(const Views& views, int track_length, const PieceOptions& options,
                         int seed)
    : options_(options),
      pairs_(std::min(options.frame_pairs * int(views.size()) / track_length, kMaxPairs)),
      preferred_(views[0].size() * pairs_ * kWords),
      pairs_seen_(views[0].size()),
      misfits_(views[0].size()) {
  // Long gaps lift slow motion above the noise; short ones keep it affine, and keep short tracks.
  // The longest is half of a track that lasts throughout, and a quarter of a brief one.
  const int frames = int(views.size()), shortest = std::max(track_length / 8, 1);
  const int longest = std::max(track_length * (track_length + frames) / (4 * frames), 1);
  const Members tracks = indices(views[0].size());
  Random random(seed);
  for (int pair = 0; pair < pairs_; ++pair) {
    const int gap = shortest + (longest - shortest + 1) * (pair % kGaps) / kGaps;
    const int from = (2 * pair + 1) * (frames - gap) / (2 * pairs_);
    vectorised(
        [&] { add_pair(pair, TrackMatches(views[from], views[from + gap], tracks), random); });
  }
  for (std::size_t i = 0; i < misfits_.size(); ++i) {
    misfits_[i] = pairs_seen_[i] ? misfits_[i] / count_bits(pairs_seen_[i]) : NAN;
  }
}

void Preferences::add_pair(int pair, TrackMatches matches, Random& random) {
  const int count = matches.size();
  if (count <= kSampleSize) return;
  const float weight = options_.motion_share * motion_weight(matches);
  std::array<Proposal, kMotions> proposals;
  for (Proposal& proposal : proposals)
    proposal = propose(matches, weight, options_.neighbour_rank, random);
  matches.resize((count + kBlock - 1) / kBlock * kBlock);

  for (int first = 0; first < count; first += kBlock) {
    Rank ranks[kMotions][kBlock];
    float least[kBlock];
    std::fill_n(least, kBlock, kWorstMisfit);
    for (int m = 0; m < kMotions; ++m) {
      const Affine motion = proposals[m].motion;
      float residuals[kBlock];
      for (int i = 0; i < kBlock; ++i) residuals[i] = motion.squared_residual(matches, first + i);
      for (int i = 0; i < kBlock; ++i)
        ranks[m][i] = Rank((bits_of(residuals[i]) & INT32_MAX) >> kDroppedBits);
      for (const int member : proposals[m].sample) {
        if (unsigned(member - first) < kBlock) residuals[member - first] = kWorstMisfit;
      }
      for (int i = 0; i < kBlock; ++i) least[i] = std::min(least[i], residuals[i]);
    }
    const std::array<Rank, kBlock> bars = preference_bars(ranks, Rank(options_.preferred));
    std::uint32_t words[kWords][kBlock] = {};
    for (int m = 0; m < kMotions; ++m) {
      std::uint32_t* word = words[m / kWordBits];
#pragma omp simd
      for (int i = 0; i < kBlock; ++i) word[i] = 2 * word[i] + (ranks[m][i] < bars[i]);
    }
    for (int i = 0; i < std::min(kBlock, count - first); ++i) {
      const int track = matches.tracks[first + i];
      for (int w = 0; w < kWords; ++w)
        preferred_[(track * pairs_ + pair) * kWords + w] = words[w][i];
      pairs_seen_[track] |= 1u << pair;
      misfits_[track] += fast_log(least[i] + kLeastMisfit);
    }
  }
}

Graph Preferences::graph(const std::vector<int>& tracks) const {
  const int count = int(tracks.size());
  Graph graph(count);
  vectorised([&] {
    Supporters supporters(count, pairs_);
    std::vector<float> scales(count);  // first, each track's highest affinity
    std::vector<std::uint32_t> seen(count);
    for (int a = 0; a < count; ++a) {
      float* row = graph[a];
      supporters.add(&preferred_[tracks[a] * pairs_ * kWords], row);
      const std::uint32_t own = pairs_seen_[tracks[a]];
      std::int32_t best = 0;
      for (int b = 0; b < a; ++b) {
        row[b] /= float(count_bits(own & seen[b]) + kDoubtedPairs);
        best = std::max(best, bits_of(row[b]));
        scales[b] = std::max(scales[b], row[b]);
      }
      scales[a] = float_of(best), seen[a] = own;
    }
    for (float& scale : scales) scale = scale > 0 ? square(square(1 / scale)) / 2 : 0;
    for (int a = 0; a < count; ++a) {
      float* row = graph[a];
      for (int b = 0; b < a; ++b) row[b] = square(square(row[b])) * (scales[a] + scales[b]);
    }
    for (int first = 0; first < count; first += kBlock) {  // Strips stay in the cache.
      for (int b = 0; b < std::min(first + kBlock, count); ++b) {
        for (int a = std::max(first, b); a < std::min(first + kBlock, count); ++a)
          graph[b][a] = graph[a][b];
      }
    }
  });
  return graph;
}

}  // namespace vseg
