#include "rendering/patching.h"

#include <utility>

#include "image/runs.h"
#include "rendering/cubic.h"

namespace vseg {
namespace {

// (x, y) is within half a pixel of the picture.
std::array<float, 3> bicubic(ColourView picture, float x, float y) {
  constexpr int kRead = 16;  // Bytes of a row: four pixels, and what fills a vector.
  const int left = int(x + 1) - 2, top = int(y + 1) - 2;
  const auto across = cubic_weights(x - (left + 1)), down = cubic_weights(y - (top + 1));
  const bool at_side = left < 0 || 3 * left + kRead > 3 * picture.width;
  std::uint8_t padded[4][kRead];
  const auto row = [&](int tap) -> const std::uint8_t* {
    const std::uint8_t* own = picture.row(std::clamp(top + tap, 0, picture.height - 1));
    if (!at_side) return own + 3 * left;
    for (int i = 0; i < kRead; ++i) {
      padded[tap][i] = own[3 * std::clamp(left + i / 3, 0, picture.width - 1) + i % 3];
    }
    return padded[tap];
  };
  const std::uint8_t *a = row(0), *b = row(1), *c = row(2), *d = row(3);
  float columns[kRead];
#pragma omp simd
  for (int i = 0; i < kRead; ++i) {
    columns[i] = (down[0] * a[i] + down[1] * b[i]) + (down[2] * c[i] + down[3] * d[i]);
  }
  std::array<float, 3> colour;
  for (int i = 0; i < 3; ++i) {
    colour[i] = (across[0] * columns[i] + across[1] * columns[3 + i]) +
                (across[2] * columns[6 + i] + across[3] * columns[9 + i]);
  }
  return colour;
}

}  // namespace

void patch(Canvas frame, ImageView<std::uint8_t> missing, ColourView picture, ByteView known,
           const Alignment& alignment) {
  constexpr int kStep = 8;  // Pixels of a row between which the places are interpolated.
  const auto place_of = [&](int x, int y) -> Eigen::Vector2f {
    const Eigen::Vector3f cell = alignment.to_flow * Eigen::Vector3f(x, y, 1);
    const auto [dx, dy] = sample(alignment.flow, cell.x(), cell.y());
    const Eigen::Vector3f place = alignment.to_picture * Eigen::Vector3f(x + dx, y + dy, 1);
    return place.head<2>() / place.z();
  };
  for_each_run(ByteView(missing), [&](std::uint8_t, int y, int first, int end) {
    Eigen::Vector2f next = place_of(first, y);
    for (int start = first; start < end; start += kStep) {
      const Eigen::Vector2f from = std::exchange(next, place_of(start + kStep, y));
      const Eigen::Vector2f step = (next - from) / kStep;
      for (int x = start; x < std::min(start + kStep, end); ++x) {
        const float u = from.x() + (x - start) * step.x(), v = from.y() + (x - start) * step.y();
        const float column = u + 0.5f, row = v + 0.5f;
        if (!(column >= 0 && row >= 0 && column < known.width && row < known.height)) continue;
        if (!known(int(row), int(column))) continue;
        const auto colour = bicubic(picture, u, v);
        for (int c = 0; c < 3; ++c) {
          frame.pixel(y, x)[c] = std::clamp(int(colour[c] + alignment.light[c] + 0.5f), 0, 255);
        }
        missing(y, x) = 0;
      }
    }
  });
}

}  // namespace vseg
