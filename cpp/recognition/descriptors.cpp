#include "recognition/descriptors.h"

#include <cmath>

#include "image/fast_math.h"
#include "image/simd.h"

namespace vseg {
namespace {

constexpr int kOrientations = 8;
constexpr int kChannels = kOrientations + 3;
constexpr int kCell = 4;  // pixels
// Grey levels a pixel. A patch with less contrast keeps a short descriptor, where plain SIFT
// would blow its noise up to unit length.
constexpr float kContrastFloor = 1;
// Lab units. Chroma is compressed beyond this, since most of a scene lies near grey.
constexpr float kChromaKnee = 12;
// Against gradients of unit length. Lightness changes more with the lighting than chroma does.
constexpr float kLightnessWeight = 1.5f / 255, kChromaWeight = 12.f / 255;
constexpr float kQuadrantWeight = 0.5f;

// Smooths rows and columns with a triangle that falls to zero `Reach` pixels from its middle.
template <int Reach, int Channels>
void smooth(Image<float, Channels>& image) {
  const int height = image.height(), width = image.width(), length = width * Channels;
  Image<float, Channels> result(height, width);
  std::vector<float> padded(length + 2 * Reach * Channels);
  float* line = &padded[Reach * Channels];
  const auto add = [&](const float* from, int offset, float* to) {
    const float weight = float(Reach - std::abs(offset)) / (Reach * Reach);
#pragma omp simd
    for (int i = 0; i < length; ++i) to[i] += weight * from[i];
  };
  for (int y = 0; y < height; ++y) {
    std::fill_n(line, length, 0.f);
    for (int dy = 1 - Reach; dy < Reach; ++dy) {
      add(image.view().row(std::clamp(y + dy, 0, height - 1)), dy, line);
    }
    for (int dx = 1; dx < Reach; ++dx) {
      std::copy_n(line, Channels, line - dx * Channels);
      std::copy_n(line + length - Channels, Channels, line + length + (dx - 1) * Channels);
    }
    for (int dx = 1 - Reach; dx < Reach; ++dx) add(line + dx * Channels, dx, result.view().row(y));
  }
  image = std::move(result);
}

// Splits a gradient between the axis and the diagonal on either side of it.
void spread_gradient(float dx, float dy, float* bins) {
  const float across = std::abs(dx), down = std::abs(dy);
  const int axis = across >= down ? (dx >= 0 ? 0 : 4) : (dy >= 0 ? 2 : 6);
  const int diagonal = dy >= 0 ? (dx >= 0 ? 1 : 3) : (dx >= 0 ? 7 : 5);
  bins[axis] = std::abs(across - down);
  bins[diagonal] = std::sqrt(2.f) * std::min(across, down);
}

// The orientation histogram and mean colour of the cell around each pixel.
Image<float, kChannels> pool_cells(ColourView lab) {
  Image<float> lightness(lab.height, lab.width);
  for (int i = 0; i < lab.size(); ++i) lightness[i] = lab.pixel(i)[0];
  smooth<2>(lightness);
  Image<float, kChannels> cells(lab.height, lab.width);
  for (int y = 0; y < lab.height; ++y) {
    const int above = std::max(y - 1, 0), below = std::min(y + 1, lab.height - 1);
    for (int x = 0; x < lab.width; ++x) {
      const int left = std::max(x - 1, 0), right = std::min(x + 1, lab.width - 1);
      float* cell = cells.view().pixel(y, x);
      spread_gradient((lightness(y, right) - lightness(y, left)) / 2,
                      (lightness(below, x) - lightness(above, x)) / 2, cell);
      std::copy_n(lab.pixel(y, x), 3, cell + kOrientations);
    }
  }
  smooth<kCell>(cells);
  return cells;
}

float compressed_chroma(float value) {
  const float chroma = (value - 128) / kChromaKnee, size = std::abs(chroma);
  return kChromaKnee * std::copysign(fast_log(size + std::sqrt(1 + size * size)), chroma);
}

void describe_point(ImageView<const float, kChannels> cells, int x, int y, float* descriptor) {
  const auto cell = [&](int dx, int dy) {
    return cells.pixel(std::clamp(y + dy, 0, cells.height - 1),
                       std::clamp(x + dx, 0, cells.width - 1));
  };
  float totals[kOrientations] = {}, total = 16 * kContrastFloor;
  for (int i = 0; i < 16; ++i) {
    const float* bins = cell((2 * (i % 4) - 3) * kCell / 2, (2 * (i / 4) - 3) * kCell / 2);
    std::copy_n(bins, kOrientations, descriptor + i * kOrientations);
    for (int bin = 0; bin < kOrientations; ++bin) totals[bin] += bins[bin];
  }
  for (const float part : totals) total += part;
  // The root makes Euclidean distance the Hellinger distance, which no single edge dominates.
#pragma omp simd
  for (int i = 0; i < kGradientLength; ++i) descriptor[i] = std::sqrt(descriptor[i] / total);

  float* colour = descriptor + kGradientLength;
  constexpr int kPlaces[5][2] = {{0, 0}, {-1, -1}, {1, -1}, {-1, 1}, {1, 1}};
  for (const auto& [dx, dy] : kPlaces) {
    const float* mean = cell(dx * kCell, dy * kCell) + kOrientations;
    const float weight = dx == 0 ? 1 : kQuadrantWeight;
    *colour++ = weight * kLightnessWeight * mean[0];
    *colour++ = weight * kChromaWeight * compressed_chroma(mean[1]);
    *colour++ = weight * kChromaWeight * compressed_chroma(mean[2]);
  }
}

}  // namespace

Image<float> describe(ColourView lab, ImageView<const std::int32_t> points) {
  Image<float> descriptors(points.height, kDescriptorLength);
  vectorised([&] {
    const Image<float, kChannels> cells = pool_cells(lab);
    for (int i = 0; i < points.height; ++i) {
      describe_point(cells, std::clamp(points(i, 0), 0, lab.width - 1),
                     std::clamp(points(i, 1), 0, lab.height - 1), &descriptors(i, 0));
    }
  });
  return descriptors;
}

}  // namespace vseg
