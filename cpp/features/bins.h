#pragma once

#include "image/warp.h"

namespace vseg {

// Each pixel's bin over any number of features, in several grids that are shifted against each
// other. Averaging over those comes close to a kernel density (Scott, 1985). A bin is a hash, so
// more features cost no more memory.
class Bins {
 public:
  static constexpr int kShifts = 4;

  Bins() = default;
  Bins(int height, int width);

  int height() const { return hashes_[0].height(); }
  int width() const { return hashes_[0].width(); }
  std::array<const std::uint16_t*, kShifts> hashes() const {
    std::array<const std::uint16_t*, kShifts> starts;
    for (int shift = 0; shift < kShifts; ++shift) starts[shift] = &hashes_[shift][0];
    return starts;
  }

  void add(FloatView feature, float bin_width);
  // With two more features: x and y, as `place` maps them.
  Bins with_place(const Placement& place, float bin_width) const;
  Bins cropped(const Rect& rect) const;

 private:
  std::array<Image<std::uint16_t>, kShifts> hashes_;
  int features_ = 0;
};

// The bins of a Lab image's colours.
Bins colour_bins(ColourView lab);

}  // namespace vseg
