#include "labelling/upsample.h"

#include <cmath>

#include "image/fast_math.h"
#include "image/simd.h"
#include "labelling/regions.h"

namespace vseg {
namespace {

// The vote is among the small pixels within this reach. Those in the corners would weigh little.
constexpr int kReach = 2, kVoters = 24;
constexpr float kSpatialSigma = 1.1f;  // small pixels
constexpr float kColourSigma = 14;     // 8-bit RGB units

// The small pixels around one, laid out for vector instructions. Spare lanes have no weight.
class Neighbourhood {
 public:
  Neighbourhood(LabelView labels, ColourView small, int centre_y, int centre_x) {
    int k = 0;
    for (int dy = -kReach; dy <= kReach; ++dy) {
      const int row = std::clamp(centre_y + dy, 0, labels.height - 1) * labels.width;
      const int reach = kReach - (std::abs(dy) == kReach);
      for (int dx = -reach; dx <= reach; ++dx, ++k) {
        const int i = row + std::clamp(centre_x + dx, 0, labels.width - 1);
        y_[k] = centre_y + dy, x_[k] = centre_x + dx, label_[k] = labels[i], present_[k] = 1;
        for (int c = 0; c < 3; ++c) colour_[c][k] = small.pixel(i)[c];
      }
    }
    // Each choice strikes out its voters.
    for (unsigned left = (1u << k) - 1; left; ++choice_count_) {
      int first = 0;
      while (!(left >> first & 1)) ++first;
      const std::int32_t choice = choices_[choice_count_] = label_[first];
      for (int j = 0; j < kVoters; ++j) left &= ~(unsigned(label_[j] == choice) << j);
    }
  }

  std::int32_t vote(const std::uint8_t* colour, float y, float x) const {
    const float red = colour[0], green = colour[1], blue = colour[2];
    // Whole-number weights add up alike in any order, so every CPU gives the same mask.
    int weights[kVoters];
#pragma omp simd
    for (int k = 0; k < kVoters; ++k) {
      const float apart = square(y_[k] - y) + square(x_[k] - x);
      const float unlike = square(colour_[0][k] - red) + square(colour_[1][k] - green) +
                           square(colour_[2][k] - blue);
      weights[k] = int(present_[k] * 1e7f * fast_exp(apart * (-0.5f / square(kSpatialSigma))) /
                       (1 + unlike * (1 / square(kColourSigma))));
    }
    std::int32_t winner = 0;
    for (int choice = 0, most = -1; choice < choice_count_; ++choice) {
      int total = 0;
      for (int k = 0; k < kVoters; ++k) total += label_[k] == choices_[choice] ? weights[k] : 0;
      if (total > most) most = total, winner = choices_[choice];
    }
    return winner;
  }

 private:
  float y_[kVoters] = {}, x_[kVoters] = {}, present_[kVoters] = {}, colour_[3][kVoters] = {};
  std::int32_t label_[kVoters] = {}, choices_[kVoters];
  int choice_count_ = 0;
};

// starts[i] is the first large pixel whose centre lies in small pixel i.
std::vector<int> block_starts(int small, int large) {
  std::vector<int> starts(small + 1);
  for (int i = 0; i <= small; ++i) starts[i] = int(std::ceil(double(i) * large / small - 0.5));
  return starts;
}

// Flags the pixels of row `y` that have another label among their eight neighbours.
void flag_outline(LabelView labels, int y, std::vector<std::int32_t>& flags) {
  const std::int32_t* above = labels.row(std::max(y - 1, 0));
  const std::int32_t* below = labels.row(std::min(y + 1, labels.height - 1));
  const std::int32_t* row = labels.row(y);
  const auto differs = [&](int x, int other) {
    return (row[x] ^ above[other]) | (row[x] ^ row[other]) | (row[x] ^ below[other]);
  };
  const int width = labels.width;
  for (int x = 0; x < width; ++x) flags[x] = differs(x, x);
  for (int x = 1; x < width; ++x) flags[x] |= differs(x, x - 1);
  for (int x = 0; x + 1 < width; ++x) flags[x] |= differs(x, x + 1);
}

}  // namespace

void upsample_labels(LabelView labels, ColourView small, ColourView image,
                     ImageView<std::int32_t> enlarged) {
  const std::vector<int> tops = block_starts(labels.height, image.height);
  const std::vector<int> lefts = block_starts(labels.width, image.width);
  const float scale_y = float(labels.height) / image.height;
  const float scale_x = float(labels.width) / image.width;
  std::vector<std::int32_t> on_outline(labels.width);
  vectorised([&] {
    for (int row = 0; row < labels.height; ++row) {
      flag_outline(labels, row, on_outline);
      if (tops[row] == tops[row + 1]) continue;
      std::int32_t* first = enlarged.row(tops[row]);
      std::fill_n(first, enlarged.width, 0);
      for_each_run(LabelView{labels.row(row), 1, labels.width},
                   [&](std::int32_t label, int, int from, int to) {
                     std::fill(first + lefts[from], first + lefts[to], label);
                   });
      for (int y = tops[row] + 1; y < tops[row + 1]; ++y)
        std::copy_n(first, enlarged.width, enlarged.row(y));
      for_each_run(
          LabelView{on_outline.data(), 1, labels.width}, [&](std::int32_t, int, int from, int to) {
            for (int column = from; column < to; ++column) {
              const Neighbourhood around(labels, small, row, column);
              for (int y = tops[row]; y < tops[row + 1]; ++y) {
                for (int x = lefts[column]; x < lefts[column + 1]; ++x) {
                  enlarged(y, x) = around.vote(image.pixel(y, x), (y + 0.5f) * scale_y - 0.5f,
                                               (x + 0.5f) * scale_x - 0.5f);
                }
              }
            }
          });
    }
  });
}

}  // namespace vseg
