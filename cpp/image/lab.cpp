#include "image/lab.h"

#include <cmath>

#include "image/packed_colour.h"

namespace vseg {
namespace {

// Fixed point: the value of full light, and the bits of the matrix and of the cube roots.
constexpr int kWhite = 8 * 255, kMatrixBits = 12, kRootBits = 15;
// X, Y and Z take a field of one word each, so that a pixel needs three additions.
constexpr int kFieldBits = 21, kDroppedBits = 2;

struct Tables {
  std::uint64_t xyz[3][256] = {};  // what each level of red, green and blue adds
  std::uint16_t root[kWhite + 2];

  Tables() {
    constexpr double kMatrix[3][3] = {{0.412453, 0.357580, 0.180423},
                                      {0.212671, 0.715160, 0.072169},
                                      {0.019334, 0.119193, 0.950227}};
    for (int level = 0; level < 256; ++level) {
      const double v = level / 255.;
      const long light =
          std::lround(kWhite * (v <= 0.04045 ? v / 12.92 : std::pow((v + 0.055) / 1.055, 2.4)));
      for (int axis = 0; axis < 3; ++axis) {
        const double* row = kMatrix[axis];
        for (int c = 0; c < 3; ++c) {
          const long weight = std::lround((1 << kMatrixBits) * row[c] / (row[0] + row[1] + row[2]));
          const long half = c == 0 ? 1 << (kMatrixBits - 1) : 0;
          xyz[c][level] |= std::uint64_t(weight * light + half) >> kDroppedBits
                                                                       << kFieldBits * axis;
        }
      }
    }
    for (int i = 0; i < kWhite + 2; ++i) {
      const double t = double(i) / kWhite;
      root[i] =
          std::lround((1 << kRootBits) * (t < 0.008856 ? 7.787 * t + 16. / 116 : std::cbrt(t)));
    }
  }
};
const Tables kTables;

}  // namespace

Colours to_lab(ColourView rgb) {
  auto lab = Image<Packed>::unset(rgb.height, rgb.width);
  std::vector<std::int32_t> roots(3 * rgb.width);
  vectorised([&, width = rgb.width] {
    std::int32_t *xs = roots.data(), *ys = xs + width, *zs = ys + width;
    for (int y = 0; y < rgb.height; ++y) {
      const std::uint8_t* in = rgb.row(y);
      for (int x = 0; x < width; ++x, in += 3) {
        const std::uint64_t xyz =
            kTables.xyz[0][in[0]] + kTables.xyz[1][in[1]] + kTables.xyz[2][in[2]];
        const auto root = [&](int axis) {
          return kTables
              .root[(xyz >> kFieldBits * axis) % (1 << kFieldBits) >> (kMatrixBits - kDroppedBits)];
        };
        xs[x] = root(0), ys[x] = root(1), zs[x] = root(2);
      }
      Packed* out = &lab(y, 0);
      VSEG_INDEPENDENT
      for (int x = 0; x < width; ++x) {
        const auto byte = [](int value, float offset) {
          return Packed(
              std::clamp((value + int((offset + 0.5f) * (1 << kRootBits))) >> kRootBits, 0, 255));
        };
        out[x] = byte(296 * ys[x], -2.55f * 16) | byte(500 * (xs[x] - ys[x]), 128) << 8 |
                 byte(200 * (ys[x] - zs[x]), 128) << 16;
      }
    }
  });
  return unpack(lab);
}

}  // namespace vseg
