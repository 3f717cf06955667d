#include "rendering/matting.h"

#include <Eigen/Core>
#include <cmath>

#include "image/runs.h"

namespace vseg {
namespace {

// The RGB distance at which the colours count as much as the mask's own shape.
constexpr float kContrast = 15;
// On a textured side, one pixel's colour says little; this keeps edges smooth.
constexpr float kTextureDoubt = 12;
// Of a pixel off the edge, against one on it. A thin part, which is all edge, still has a colour.
constexpr int kSureWeight = 101;
// Texture moves alpha about this far from 0 and 1.
constexpr float kAlphaNoise = 0.08f;

using Colour = Eigen::Array3f;
// Sums of the weight, the three channels and their squares: of the background, and of the object.
// They are whole numbers, so a sliding sum does not drift.
using Moments = Eigen::Array<double, 6, 2>;

struct NearbyColour {
  NearbyColour(const Moments& moments, int side) {
    const Eigen::Array<double, 6, 1> means = moments.col(side) * (1 / moments(0, side));
    colour = means.segment<3>(1).cast<float>();
    variance = std::max(float(means[4] - means.segment<3>(1).square().sum()), 0.f);
  }

  Colour colour;
  float variance;
};

// The moments of the pixels within `radius` above and below a row. Only the columns that are
// asked for are kept up, so the cost follows the length of the outline.
class ColumnMoments {
 public:
  ColumnMoments(ColourView image, ByteView mask, ByteView edge, int radius)
      : image_(image), mask_(mask), edge_(edge), radius_(radius), columns_(image.width) {}

  // `y` never falls.
  const Moments& at(int y, int x) {
    if (x < 0 || x >= image_.width) return nothing_;
    Column& column = columns_[x];
    if (y - column.y > radius_) {
      column = {Moments::Zero(), y};
      for (int row = y - radius_; row <= y + radius_; ++row) add(column, row, x, 1);
    }
    for (; column.y < y; ++column.y) {
      add(column, column.y - radius_, x, -1);
      add(column, column.y + radius_ + 1, x, 1);
    }
    return column.moments;
  }

 private:
  struct Column {
    Moments moments;
    int y = -(1 << 30);
  };

  void add(Column& column, int y, int x, int sign) const {
    if (y < 0 || y >= image_.height) return;
    const std::uint8_t* pixel = image_.pixel(y, x);
    const double r = pixel[0], g = pixel[1], b = pixel[2];
    const Eigen::Array<double, 6, 1> own{1., r, g, b, r * r + g * g + b * b, 0.};
    column.moments.col(mask_(y, x)) += sign * (edge_(y, x) ? 1 : kSureWeight) * own;
  }

  ColourView image_;
  ByteView mask_, edge_;
  int radius_;
  std::vector<Column> columns_;
  Moments nothing_ = Moments::Zero();
};

// A Gaussian blur of the mask, for one run of a row at a time.
class RunBlur {
 public:
  RunBlur(ByteView mask, float sigma)
      : mask_(mask), radius_(int(std::ceil(3 * sigma))), taps_(2 * radius_ + 1) {
    const auto offsets = Eigen::ArrayXf::LinSpaced(taps_.size(), -radius_, radius_);
    taps_ = (-offsets.square() / (2 * sigma * sigma)).exp();
    taps_ /= taps_.sum();
  }

  void start(int y, int first, int end) {
    first_ = first;
    columns_.assign(end - first + 2 * radius_, 0.f);
    const int left = std::max(first - radius_, 0),
              count = std::min(end + radius_, mask_.width) - left;
    float* sums = columns_.data() + (left - first + radius_);
    for (int tap = 0; tap < taps_.size(); ++tap) {
      const std::uint8_t* row =
          mask_.pixel(std::clamp(y + tap - radius_, 0, mask_.height - 1), left);
      const float weight = taps_[tap];
      VSEG_INDEPENDENT
      for (int x = 0; x < count; ++x) sums[x] += weight * row[x];
    }
    std::fill(columns_.data(), sums, sums[0]);
    std::fill(sums + count, columns_.data() + columns_.size(), sums[count - 1]);
  }

  float at(int x) const {
    return (Eigen::ArrayXf::Map(&columns_[x - first_], taps_.size()) * taps_).sum();
  }

 private:
  ByteView mask_;
  int radius_, first_ = 0;
  Eigen::ArrayXf taps_;
  std::vector<float> columns_;
};

struct FringePixel {
  std::uint8_t* place;
  Eigen::Array<std::uint8_t, 3, 1> colour;
};

}  // namespace

Image<std::uint8_t> unmix_edge(Canvas image, ByteView mask, ByteView edge, int band) {
  Image<std::uint8_t> alpha(mask.height, mask.width);
  for_each_run(mask, [&](std::uint8_t, int y, int first, int end) {
    std::fill_n(&alpha(y, first), end - first, 255);
  });
  const int radius = 2 * band + 1;
  ColumnMoments columns(image, mask, edge, radius);
  RunBlur feathered(mask, band / 3.f), closeness(mask, band * 0.75f);
  std::vector<FringePixel> fringe;  // The image must stay as it is until all of it has been read.
  for_each_run(edge, [&](std::uint8_t, int y, int first, int end) {
    feathered.start(y, first, end);
    closeness.start(y, first, end);
    Moments nearby = Moments::Zero();
    for (int x = first - radius; x < first + radius; ++x) nearby += columns.at(y, x);
    for (int x = first; x < end; ++x) {
      nearby += columns.at(y, x + radius);
      const NearbyColour back(nearby, 0), front(nearby, 1);
      nearby -= columns.at(y, x - radius);

      std::uint8_t* pixel = image.pixel(y, x);
      const Colour own(pixel[0], pixel[1], pixel[2]), span = front.colour - back.colour;
      const float doubt = kContrast * kContrast + kTextureDoubt * (front.variance + back.variance);
      const float cover = (((own - back.colour) * span).sum() + doubt * feathered.at(x)) /
                          (span.square().sum() + doubt);
      // A patch of the other side's colour must not punch a hole beside the edge.
      const float most = 3 * closeness.at(x), bounded = std::clamp(cover, most - 2, most);
      const float share = std::clamp((bounded - kAlphaNoise) / (1 - 2 * kAlphaNoise), 0.f, 1.f);
      alpha(y, x) = std::uint8_t(255 * share + 0.5f);
      if (alpha(y, x) > 0 && share < 1) {
        const Colour unmixed = (own + (1 - share) * span + 0.5f).max(0.f).min(255.f);
        fringe.push_back({pixel, unmixed.cast<std::uint8_t>()});
      }
    }
  });
  for (const auto& [place, colour] : fringe) std::copy_n(colour.data(), 3, place);
  return alpha;
}

}  // namespace vseg
