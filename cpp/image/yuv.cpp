#include "image/yuv.h"

#include <cmath>

#include "image/simd.h"

namespace vseg {
namespace {

using Byte = std::uint8_t;

constexpr int kLumaBlack = 16, kLumaWhite = 235, kChromaSpan = 224, kNoChroma = 128;

int fixed_point(double value, int bits) { return int(std::lround(std::ldexp(value, bits))); }

// One row with its channels apart, which is how loops vectorise.
struct ChannelRows {
  explicit ChannelRows(int width) : red(width), green(width), blue(width) {}

  void split(const Byte* rgb) {
    Byte *r = red.data(), *g = green.data(), *b = blue.data();
    VSEG_INDEPENDENT
    for (int x = 0, width = int(red.size()); x < width; ++x) {
      r[x] = rgb[3 * x], g[x] = rgb[3 * x + 1], b[x] = rgb[3 * x + 2];
    }
  }

  void interleave(Byte* rgb) const {
    const Byte *r = red.data(), *g = green.data(), *b = blue.data();
    VSEG_INDEPENDENT
    for (int x = 0, width = int(red.size()); x < width; ++x) {
      rgb[3 * x] = r[x], rgb[3 * x + 1] = g[x], rgb[3 * x + 2] = b[x];
    }
  }

  std::vector<Byte> red, green, blue;
};

class RowDecoder {
 public:
  RowDecoder(const YuvPlanes& planes, const YuvCoding& coding)
      : planes_(planes),
        coding_(coding),
        between_rows_(planes.width / 2 + 2),
        blue_(planes.width),
        red_(planes.width) {}

  void decode(int y, ChannelRows& row) {
    enlarge(planes_.blue, y, blue_.data());
    enlarge(planes_.red, y, red_.data());
    constexpr int kBits = 13, kShift = kBits + 4;  // Samples are in sixteenths.
    const double kr = coding_.red_share, kb = coding_.blue_share, kg = 1 - kr - kb;
    const double span = coding_.full_range ? 2 : 2. * 255 / kChromaSpan;
    const std::int16_t gain = fixed_point(coding_.full_range ? 1 : 255. / (kLumaWhite - kLumaBlack),
                                          kBits),
                       to_red = fixed_point(span * (1 - kr), kBits),
                       to_blue = fixed_point(span * (1 - kb), kBits),
                       red_to_green = fixed_point(span * (1 - kr) * kr / kg, kBits),
                       blue_to_green = fixed_point(span * (1 - kb) * kb / kg, kBits),
                       black = coding_.full_range ? 0 : kLumaBlack;
    const auto level = [](int sum) {
      return Byte(std::clamp<std::int16_t>(std::int16_t(sum >> kShift), 0, 255));
    };
    const Byte* luma = planes_.luma.row(y);
    const std::int16_t *u = blue_.data(), *v = red_.data();
    Byte *r = row.red.data(), *g = row.green.data(), *b = row.blue.data();
    VSEG_INDEPENDENT
    for (int x = 0, width = planes_.width; x < width; ++x) {
      const int grey = std::int16_t(16 * (luma[x] - black)) * gain + (1 << (kShift - 1));
      r[x] = level(grey + v[x] * to_red);
      g[x] = level(grey - u[x] * blue_to_green - v[x] * red_to_green);
      b[x] = level(grey + u[x] * to_blue);
    }
  }

 private:
  // The chroma of each pixel in row `y`, in sixteenths and around 0.
  void enlarge(ByteView plane, int y, std::int16_t* out) {
    const int count = planes_.width / 2;
    const Byte* nearer = plane.row(y / 2);
    const Byte* further = plane.row(std::clamp(y / 2 + (y % 2 ? 1 : -1), 0, plane.height - 1));
    std::int16_t* mixed = between_rows_.data() + 1;
    VSEG_INDEPENDENT
    for (int x = 0; x < count; ++x) mixed[x] = 3 * nearer[x] + further[x] - 4 * kNoChroma;
    mixed[-1] = mixed[0], mixed[count] = mixed[count - 1];
    const std::int16_t before = coding_.left_sited ? 0 : 1, after = 2 - before;
    VSEG_INDEPENDENT
    for (int x = 0; x < count; ++x) {
      out[2 * x] = (4 - before) * mixed[x] + before * mixed[x - 1];
      out[2 * x + 1] = (4 - after) * mixed[x] + after * mixed[x + 1];
    }
  }

  YuvPlanes planes_;
  YuvCoding coding_;
  std::vector<std::int16_t> between_rows_, blue_, red_;
};

constexpr int kEncodingBits = 15;

// The weights of red, green and blue in one plane.
struct PlaneWeights {
  // `sum` is what the three add up to, exactly, so that grey stays grey.
  PlaneWeights(double of_red, double of_blue, double sum)
      : red(fixed_point(of_red, kEncodingBits)),
        blue(fixed_point(of_blue, kEncodingBits)),
        green(fixed_point(sum, kEncodingBits) - red - blue) {}

  std::int16_t red, blue, green;
};

// Of 2 rows by 3 columns around each even column, with the middle one twice: 8 in all.
void sum_around_sites(const std::vector<Byte>& upper, const std::vector<Byte>& lower,
                      std::vector<std::int16_t>& sums) {
  const Byte *a = upper.data(), *b = lower.data();
  std::int16_t* out = sums.data();
  out[0] = 3 * (a[0] + b[0]) + a[1] + b[1];
  VSEG_INDEPENDENT
  for (int x = 1, count = int(sums.size()); x < count; ++x) {
    out[x] = a[2 * x - 1] + b[2 * x - 1] + 2 * (a[2 * x] + b[2 * x]) + a[2 * x + 1] + b[2 * x + 1];
  }
}

// `Value`s are sums of 2 to the power of `kSumBits` pixels.
template <int kSumBits, class Value>
void encode_row(const std::vector<Value>& red, const std::vector<Value>& green,
                const std::vector<Value>& blue, PlaneWeights weights, int zero, Byte* out) {
  constexpr int kShift = kEncodingBits + kSumBits;
  const Value *r = red.data(), *g = green.data(), *b = blue.data();
  const int offset = (2 * zero + 1) << (kShift - 1);
  VSEG_INDEPENDENT
  for (int x = 0, count = int(red.size()); x < count; ++x) {
    out[x] = (weights.red * r[x] + weights.green * g[x] + weights.blue * b[x] + offset) >> kShift;
  }
}

// Beyond black and white a picture can hold detail that RGB does not show, nor an effect remove.
void mark_changes(const ChannelRows& now, const ChannelRows& before, const Byte* luma, Byte* out) {
  const Byte *r = now.red.data(), *g = now.green.data(), *b = now.blue.data();
  const Byte *r0 = before.red.data(), *g0 = before.green.data(), *b0 = before.blue.data();
  VSEG_INDEPENDENT
  for (int x = 0, width = int(now.red.size()); x < width; ++x) {
    out[x] = (r[x] != r0[x]) | (g[x] != g0[x]) | (b[x] != b0[x]) | (luma[x] < kLumaBlack) |
             (luma[x] > kLumaWhite);
  }
}

template <class Value>
void restore_unchanged(const std::vector<Value>& changes, const Byte* original, Byte* out) {
  const Value* changed = changes.data();
  VSEG_INDEPENDENT
  for (int x = 0, count = int(changes.size()); x < count; ++x) {
    const Byte fresh = out[x], stored = original[x];
    out[x] = changed[x] ? fresh : stored;
  }
}

}  // namespace

Colours to_rgb(const YuvPlanes& planes, const YuvCoding& coding) {
  auto rgb = Colours::unset(planes.luma.height, planes.width);
  RowDecoder decoder(planes, coding);
  ChannelRows row(planes.width);
  vectorised([&] {
    for (int y = 0; y < rgb.height(); ++y) {
      decoder.decode(y, row);
      row.interleave(rgb.view().row(y));
    }
  });
  return rgb;
}

Image<Byte> to_yuv(ColourView rgb, double red_share, double blue_share, const YuvPlanes* original) {
  const int height = rgb.height, width = rgb.width, half = width / 2;
  const double kr = red_share, kb = blue_share;
  const double span = (kLumaWhite - kLumaBlack) / 255., reach = kChromaSpan / 2 / 255.;
  const PlaneWeights to_luma(span * kr, span * kb, span), to_blue(-reach * kr / (1 - kb), reach, 0),
      to_red(reach, -reach * kb / (1 - kr), 0);

  auto planes = Image<Byte>::unset(height / 2 * 3, width);
  const ImageView<Byte> luma{planes.view().data, height, width}, blue{luma.end(), height / 2, half},
      red{blue.end(), height / 2, half};
  ChannelRows pair[2]{ChannelRows(width), ChannelRows(width)}, before(width);
  std::vector<Byte> changes[2]{std::vector<Byte>(width), std::vector<Byte>(width)};
  std::vector<std::int16_t> r(half), g(half), b(half), site_changes(half);
  RowDecoder decoder(original ? *original : YuvPlanes{}, {kr, kb, false, true});
  vectorised([&] {
    for (int y = 0; y < height; ++y) {
      ChannelRows& row = pair[y % 2];
      row.split(rgb.row(y));
      encode_row<0>(row.red, row.green, row.blue, to_luma, kLumaBlack, luma.row(y));
      if (original) {
        decoder.decode(y, before);
        mark_changes(row, before, original->luma.row(y), changes[y % 2].data());
        restore_unchanged(changes[y % 2], original->luma.row(y), luma.row(y));
      }
      if (y % 2 == 0) continue;
      sum_around_sites(pair[0].red, pair[1].red, r);
      sum_around_sites(pair[0].green, pair[1].green, g);
      sum_around_sites(pair[0].blue, pair[1].blue, b);
      encode_row<3>(r, g, b, to_blue, kNoChroma, blue.row(y / 2));
      encode_row<3>(r, g, b, to_red, kNoChroma, red.row(y / 2));
      if (original) {
        sum_around_sites(changes[0], changes[1], site_changes);
        restore_unchanged(site_changes, original->blue.row(y / 2), blue.row(y / 2));
        restore_unchanged(site_changes, original->red.row(y / 2), red.row(y / 2));
      }
    }
  });
  return planes;
}

}  // namespace vseg
