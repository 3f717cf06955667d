#include "image/filters.h"

#include "image/fast_math.h"
#include "image/simd.h"

namespace vseg {
namespace {

template <class T, class Combine>
Image<T> box_filter(ImageView<const T> image, int radius, T scale, const Combine& combine) {
  if (radius == 0) return Image<T>(image);
  auto result = Image<T>::unset(image.height, image.width);
  std::vector<T> padded(image.width + 2 * radius);
  vectorised([=, columns = padded.data() + radius, out = result.view()] {
    // Combines line(-radius) to line(radius), two more in each pass.
    const auto gather = [=](const auto& line, T* sums, T last_scale) {
      for (int k = 1 - radius; k < radius; k += 2) {
        const T *so_far = k == 1 - radius ? line(-radius) : sums, *one = line(k),
                *other = line(k + 1);
        const T factor = k + 1 == radius ? last_scale : 1;
        VSEG_INDEPENDENT
        for (int x = 0; x < image.width; ++x) {
          sums[x] = factor * combine(combine(so_far[x], one[x]), other[x]);
        }
      }
    };
    for (int y = 0; y < image.height; ++y) {
      gather([=](int k) { return image.row(std::clamp(y + k, 0, image.height - 1)); }, columns, 1);
      for (int k = 1; k <= radius; ++k) {
        columns[-k] = columns[0], columns[image.width - 1 + k] = columns[image.width - 1];
      }
      gather([=](int k) -> const T* { return columns + k; }, out.row(y), scale);
    }
  });
  return result;
}

struct Tap {
  int first, second;
  float second_share;
};

Tap tap_at(int index, int factor, int length) {
  const float position = clamp((index + 0.5f) / factor - 0.5f, 0, length - 1.f);
  return {int(position), std::min(int(position) + 1, length - 1), position - int(position)};
}

}  // namespace

Image<float> enlarge(FloatView image, int factor, int height, int width) {
  std::vector<Tap> across(width);
  for (int x = 0; x < width; ++x) across[x] = tap_at(x, factor, image.width);
  auto wide = Image<float>::unset(image.height, width);
  auto result = Image<float>::unset(height, width);
  vectorised([&] {
    for (int y = 0; y < image.height; ++y) {
      const float* row = image.row(y);
      for (int x = 0; x < width; ++x) {
        const auto [first, second, share] = across[x];
        wide(y, x) = row[first] + share * (row[second] - row[first]);
      }
    }
    for (int y = 0; y < height; ++y) {
      const Tap down = tap_at(y, factor, image.height);
      const float *upper = &wide(down.first, 0), *lower = &wide(down.second, 0);
      float* row = &result(y, 0);
      for (int x = 0; x < width; ++x) row[x] = upper[x] + down.second_share * (lower[x] - upper[x]);
    }
  });
  return result;
}

Image<float> box_mean(FloatView image, int radius) {
  return box_filter(image, radius, 1 / square(2.f * radius + 1), std::plus<float>());
}

Image<float> box_max(FloatView image, int radius) {
  return box_filter(image, radius, 1.f, [](float a, float b) { return std::max(a, b); });
}

Mask dilate(ByteView mask, int radius) {
  return box_filter<std::uint8_t>(mask, radius, 1, std::bit_or<std::uint8_t>());
}

Mask erode(ByteView mask, int radius) {
  return box_filter<std::uint8_t>(mask, radius, 1, std::bit_and<std::uint8_t>());
}

Image<float> nearby_peak(FloatView image, int reach) {
  constexpr int kBlock = 4;
  const Image<float> blocks = halve<float, 1>(halve(image));
  const Image<float> peaks = box_mean(box_max(blocks, reach / kBlock), reach / kBlock);
  return enlarge(peaks, kBlock, image.height, image.width);
}

float highest_patch(FloatView image) {
  const Image<float> patches = vectorised([&] { return halve<float, 1>(halve(image)); });
  return *std::max_element(patches.view().begin(), patches.view().end());
}

float quantile(FloatView image, float share) {
  constexpr int kStep = 3;
  std::vector<float> values;
  for (int y = kStep / 2; y < image.height; y += kStep) {
    for (int x = kStep / 2; x < image.width; x += kStep) values.push_back(image(y, x));
  }
  return quantile(std::move(values), share);
}

}  // namespace vseg
