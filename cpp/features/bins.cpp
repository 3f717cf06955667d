#include "features/bins.h"

#include "image/per_pixel.h"

namespace vseg {
namespace {

constexpr int kShifts = Bins::kShifts;
// Steps of a shift on either side of zero. Adding it makes truncation round down.
constexpr float kReach = 16384;

std::uint16_t fine_bin(float value_in_bins) {
  return int(clamp(kShifts * value_in_bins + kReach, 0, 2 * kReach));
}

// What one feature adds to the hash in one of the grids.
class Hasher {
 public:
  Hasher(int shift, int feature) {
    // Each feature takes the same shifts in another order, so that they do not lie on one diagonal.
    offset_ = (shift * (2 * feature + 1) + feature / 2 * (shift / 2) * 2) % kShifts;
    // An odd number that looks random, so that two bins collide in one grid at most.
    const std::uint32_t mixed = 2654435761u * std::uint32_t(feature * kShifts + shift + 1);
    factor_ = std::uint16_t((mixed ^ mixed >> 15) * 2246822519u >> 16 | 1);
  }

  std::uint16_t operator()(std::uint16_t fine) const {
    return std::uint16_t(fine + offset_) / kShifts * factor_;
  }

 private:
  std::uint16_t offset_, factor_;
};

}  // namespace

Bins::Bins(int height, int width) {
  for (auto& hashes : hashes_) hashes = {height, width};
}

void Bins::add(FloatView feature, float bin_width) {
  const auto fine =
      per_pixel([scale = 1 / bin_width](float value) { return fine_bin(scale * value); }, feature);
  for (int shift = 0; shift < kShifts; ++shift) {
    vectorised([in = &fine[0], size = fine.size(), out = &hashes_[shift][0],
                hash = Hasher(shift, features_)] {
      VSEG_INDEPENDENT
      for (int i = 0; i < size; ++i) out[i] += hash(in[i]);
    });
  }
  ++features_;
}

Bins Bins::with_place(const Placement& place, float bin_width) const {
  Bins placed;
  placed.features_ = features_ + 2;
  const auto fine = [&](int axis, int i) {
    return fine_bin((place.start[axis] + place.scale[axis] * i) / bin_width);
  };
  std::vector<std::uint16_t> columns(width());
  vectorised([&, width = width()] {
    for (int shift = 0; shift < kShifts; ++shift) {
      const Hasher across(shift, features_), down(shift, features_ + 1);
      for (int x = 0; x < width; ++x) columns[x] = across(fine(0, x));
      placed.hashes_[shift] = Image<std::uint16_t>::unset(height(), width);
      for (int y = 0; y < height(); ++y) {
        const std::uint16_t row = down(fine(1, y)), *in = &hashes_[shift](y, 0);
        std::uint16_t* out = &placed.hashes_[shift](y, 0);
        VSEG_INDEPENDENT
        for (int x = 0; x < width; ++x) out[x] = in[x] + columns[x] + row;
      }
    }
  });
  return placed;
}

Bins Bins::cropped(const Rect& rect) const {
  Bins part;
  part.features_ = features_;
  for (int shift = 0; shift < kShifts; ++shift)
    part.hashes_[shift] = crop(hashes_[shift].view(), rect);
  return part;
}

Bins colour_bins(ColourView lab) {
  constexpr float kWidths[2] = {15, 4.5f};  // of lightness and chroma, in 8-bit Lab
  Bins bins(lab.height, lab.width);
  for (int c = 0; c < 3; ++c) bins.add(channel_of<float>(lab, c), kWidths[c > 0]);
  return bins;
}

}  // namespace vseg
