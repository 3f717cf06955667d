#pragma once

#include <vector>

#include "image/image.h"

namespace vseg {

// Counts of object and background over any number of features. Several histograms with shifted
// bins are averaged, which comes close to a kernel density (Scott, 1985), and their bins are
// hashed into tables of a bounded size, so that more features cost no more memory.
class JointHistogram {
 public:
  static constexpr int kShifts = 4;
  // The bin of each pixel in each shifted histogram; the rows of one follow those of the last.
  using Bins = ImageView<const std::uint16_t>;

  // `bin_widths` are positive, one for each feature. The tables suit images of `samples` pixels.
  JointHistogram(std::vector<float> bin_widths, int samples);

  int feature_count() const { return int(bin_widths_.size()); }
  Image<std::uint16_t> locate(const std::vector<FloatView>& features) const;

  // Scales the counts by `keep`, then counts each pixel with the given weights.
  void learn(Bins bins, FloatView object, FloatView background, float keep);

  // log((object + prior) / (background + prior)) of the counts at each pixel, within +-limit.
  Image<float> log_odds(Bins bins, float prior, float limit) const;

 private:
  int slot(std::uint16_t bin) const { return 2 * (bin & (table_size_ - 1)); }

  std::vector<float> bin_widths_;
  int table_size_;  // a power of two
  // Indexed by shift, bin, and then object or background.
  std::vector<float> counts_;
};

}  // namespace vseg
