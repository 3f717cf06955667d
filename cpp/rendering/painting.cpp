#include "rendering/painting.h"

#include "image/runs.h"
#include "rendering/cubic.h"

namespace vseg {
namespace {

constexpr float kDiagonalStep = 1.4f, kKnightStep = 2.1969f, kUnreached = 1e9f;

// The last three rows of a sweep over the distances, with room at both ends for a step.
class Sweep {
 public:
  explicit Sweep(int width) : rows_(3, width + 2 * kRim, kUnreached), width_(width) {}

  // The next row: `start`, or less by a step from the two before.
  const float* advance(const float* start) {
    using std::min;
    turn_ = (turn_ + 1) % 3;
    float* row = &rows_(turn_, kRim);
    const float *one = &rows_((turn_ + 2) % 3, kRim), *two = &rows_((turn_ + 1) % 3, kRim);
    VSEG_INDEPENDENT
    for (int x = 0, width = width_; x < width; ++x) {
      const float straight = one[x] + 1, diagonal = min(one[x - 1], one[x + 1]) + kDiagonalStep;
      const float wide = min(one[x - 2], one[x + 2]), tall = min(two[x - 1], two[x + 1]);
      const float own = start[x], knight = min(wide, tall) + kKnightStep;
      row[x] = min(min(own, straight), min(diagonal, knight));
    }
    return row;
  }

 private:
  static constexpr int kRim = 2;
  Field rows_;
  int width_, turn_ = 0;
};

void distances_along(ByteView row, float* distances) {
  int last_end = -1;
  const auto fill_gap = [&](int stop, float to_next) {
    const float from_last = last_end < 0 ? kUnreached : 1 - last_end;
    for (int x = std::max(last_end, 0); x < stop; ++x) {
      const float leftward = from_last + x, rightward = to_next - x;
      distances[x] = std::min(leftward, rightward);
    }
  };
  for_each_run(row, [&](std::uint8_t, int, int first, int end) {
    fill_gap(first, first);
    std::fill(distances + first, distances + end, 0.f);
    last_end = end;
  });
  vectorised([&] { fill_gap(row.width, kUnreached); });
}

}  // namespace

// The steps of a shortest path may come in any order. With those along a row taken first, no
// pixel depends on its neighbour in the row, and the sweeps down and up vectorise.
Field grown(ByteView mask, float margin, float feather) {
  auto opacity = Field::unset(mask.height, mask.width);
  vectorised([=, out = opacity.view()] {
    Sweep down(mask.width), up(mask.width);
    for (int y = 0; y < mask.height; ++y) {
      distances_along({mask.row(y), 1, mask.width}, out.row(y));
      std::copy_n(down.advance(out.row(y)), mask.width, out.row(y));
    }
    const float slope = 1 / (feather + 1);
    for (int y = mask.height - 1; y >= 0; --y) {
      float* row = out.row(y);
      const float* distances = up.advance(row);
      VSEG_INDEPENDENT
      for (int x = 0; x < mask.width; ++x) {
        const float share = 1 - (distances[x] - margin) * slope;
        row[x] = share < 0 ? 0 : share > 1 ? 1 : share;
      }
    }
  });
  return opacity;
}

void blend(Canvas canvas, int left, int top, ColourView over, FloatView opacity) {
  std::vector<std::uint8_t> buffer(3 * over.width);
  vectorised([=, weights = buffer.data()] {
    for (int y = 0; y < over.height; ++y) {
      const float* shares = opacity.row(y);
      VSEG_INDEPENDENT
      for (int x = 0; x < over.width; ++x) {
        weights[3 * x] = weights[3 * x + 1] = weights[3 * x + 2] = int(255 * shares[x] + 0.5f);
      }
      std::uint8_t* under = canvas.pixel(top + y, left);
      const std::uint8_t* upper = over.row(y);
      VSEG_INDEPENDENT
      for (int i = 0; i < 3 * over.width; ++i) {
        const std::uint16_t sum = upper[i] * weights[i] + under[i] * (255 - weights[i]) + 127;
        under[i] = sum / 255;
      }
    }
  });
}

Colours cell_means(ColourView image, const Rect& cells, int side) {
  const int tall = std::min(side, image.height), wide = std::min(side, image.width);
  const auto left_of = [=](int column) { return std::min(column * side, image.width - wide); };
  const int left = left_of(cells.left), count = 3 * (left_of(cells.right() - 1) + wide - left);
  const std::int64_t area = std::int64_t{tall} * wide;
  auto means = Colours::unset(cells.height, cells.width);
  std::vector<int> buffer(count);
  vectorised([=, sums = buffer.data(), out = means.view()] {
    for (int row = 0; row < cells.height; ++row) {
      const int top = std::min((cells.top + row) * side, image.height - tall);
      std::fill_n(sums, count, 0);
      for (int y = top; y < top + tall; ++y) {
        const std::uint8_t* pixels = image.pixel(y, left);
        VSEG_INDEPENDENT
        for (int i = 0; i < count; ++i) sums[i] += pixels[i];
      }
      for (int column = 0; column < cells.width; ++column) {
        const int* own = sums + 3 * (left_of(cells.left + column) - left);
        for (int channel = 0; channel < 3; ++channel) {
          std::int64_t sum = area / 2;
          for (int x = 0; x < wide; ++x) sum += own[3 * x + channel];
          out.pixel(row, column)[channel] = std::uint8_t(sum / area);
        }
      }
    }
  });
  return means;
}

Colours enlarged(ColourView cells, int side, const Rect& part) {
  // The first of the four cells around a pixel, and their weights.
  const auto taps = [side](int pixel) {
    const float place = (pixel + 0.5f) / side + 0.5f;
    return std::pair(int(place) - 2, cubic_weights(place - int(place)));
  };
  Image<float, 3> widened(cells.height, part.width);
  for (int x = 0; x < part.width; ++x) {
    const auto [first, weights] = taps(part.left + x);
    for (int row = 0; row < cells.height; ++row) {
      for (int tap = 0; tap < 4; ++tap) {
        const std::uint8_t* cell = cells.pixel(row, std::clamp(first + tap, 0, cells.width - 1));
        for (int c = 0; c < 3; ++c) widened.view().pixel(row, x)[c] += weights[tap] * cell[c];
      }
    }
  }
  auto result = Colours::unset(part.height, part.width);
  vectorised([=, rows = widened.view(), out = result.view()] {
    for (int y = 0; y < part.height; ++y) {
      const auto [first, w] = taps(part.top + y);
      const auto row = [=](int at) { return rows.row(std::clamp(at, 0, rows.height - 1)); };
      const float *a = row(first), *b = row(first + 1), *c = row(first + 2), *d = row(first + 3);
      std::uint8_t* pixels = out.row(y);
      VSEG_INDEPENDENT
      for (int i = 0; i < 3 * part.width; ++i) {
        const int level = int(w[0] * a[i] + w[1] * b[i] + w[2] * c[i] + w[3] * d[i] + 0.5f);
        pixels[i] = std::clamp(level, 0, 255);
      }
    }
  });
  return result;
}

}  // namespace vseg
