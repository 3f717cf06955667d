#include "labelling/shadows.h"

#include <cmath>
#include <utility>

#include "image/fast_math.h"
#include "image/quantile.h"
#include "labelling/regions.h"

namespace vseg {
namespace {

constexpr int kPenumbra = 3;  // pixels on either side of a mask's edge, whose colours are mixed
constexpr float kBlack = 8;   // added to each channel, so that noise in the dark says little

class Light {
 public:
  explicit Light(ColourView rgb) : rgb_(rgb) {}

  float level(int y, int x) const {
    const std::uint8_t* colour = at(y, x);
    return fast_log(colour[0] + colour[1] + colour[2] + 3 * kBlack);
  }
  float mean_level(int y, int x) const {
    return along(x, 2, [&](int k) { return level(y, k); });
  }
  float blueness(int y, int x) const {
    return along(x, 2,
                 [&](int k) { return fast_log((at(y, k)[2] + kBlack) / (at(y, k)[0] + kBlack)); });
  }
  float detail(int y, int x) const {
    return along(x, 5, [&](int k) { return std::abs(level(y, k + 1) - level(y, k - 1)) / 2; });
  }

 private:
  const std::uint8_t* at(int y, int x) const {
    return rgb_.pixel(y, std::clamp(x, 0, rgb_.width - 1));
  }

  template <class Value>
  static float along(int x, int reach, const Value& value) {
    float sum = 0;
    for (int k = x - reach; k <= x + reach; ++k) sum += value(k);
    return sum / (2 * reach + 1);
  }

  ColourView rgb_;
};

// The rows from `top` to just before `end`, in the column `x`.
struct Strip {
  int x, top, end;

  bool meets(const Strip& next) const {
    return next.x == x + 1 && next.top <= end && top <= next.end;
  }
};

// The foot of each of the object's columns, as far up as it looks like the ground in shade.
std::vector<Strip> shaded_strips(LabelView labels, std::int32_t label, const Region& region,
                                 int ceiling, const Light& light, const ShadowOptions& options) {
  std::vector<Strip> strips;
  for (int x = region.left; x < region.right; ++x) {
    int end = region.bottom;
    while (end > ceiling && labels(end - 1, x) != label) --end;
    const int ground = end - 1 + kPenumbra;
    if (end <= ceiling || ground >= labels.height || labels(ground, x)) continue;

    const float lightest = light.mean_level(ground, x) - options.least_darkening;
    const float reddest = light.blueness(ground, x) - options.most_reddening;
    int top = end;
    bool shaded = false;
    for (; top > ceiling && labels(top - 1, x) == label; --top) {
      const bool fits = light.mean_level(top - 1, x) < lightest &&
                        light.blueness(top - 1, x) > reddest &&
                        light.detail(top - 1, x) < options.most_detail;
      if (!fits && end - top >= kPenumbra) break;
      shaded |= fits;
    }
    if (!shaded || top <= ceiling) continue;
    const int beyond = std::max(top - kPenumbra, 0);
    strips.push_back({x, labels(beyond, x) == label ? top : beyond, end});
  }
  return strips;
}

// The most neighbouring strips that share a row.
int width_of(const std::vector<Strip>& band) {
  std::map<int, int> last, runs;  // by row
  int widest = 0;
  for (const Strip& strip : band) {
    for (int y = strip.top; y < strip.end; ++y) widest = std::max(widest, runs[y] = last[y] + 1);
    last = std::exchange(runs, {});
  }
  return widest;
}

// A dark animal's tail and belly look like a shadow, and like the rest of it.
bool is_like_body(const std::vector<Strip>& band, LabelView labels, std::int32_t label,
                  const Region& region, const Light& light, float tolerance) {
  std::vector<float> levels;
  for (const Strip& strip : band) {
    for (int y = strip.top; y < strip.end; ++y) levels.push_back(light.level(y, strip.x));
  }
  const float shade = quantile(levels, 0.5);
  const auto is_alike = [&](float level) { return std::abs(level - shade) < tolerance; };
  std::int64_t alike = -std::count_if(levels.begin(), levels.end(), is_alike);
  for (int y = region.top; y < region.bottom; ++y) {
    for (int x = region.left; x < region.right; ++x) {
      alike += labels(y, x) == label && is_alike(light.level(y, x));
    }
  }
  return 2 * alike >= region.area - std::int64_t(levels.size());
}

// Erases a band, and its frayed rim: what then hangs on nothing above or below its rows.
void erase(const std::vector<Strip>& band, ImageView<std::int32_t> labels, std::int32_t label,
           const Region& region) {
  int top = region.bottom, bottom = region.top;
  for (const auto& [x, first, end] : band) {
    top = std::min(top, first - kPenumbra), bottom = std::max(bottom, end + kPenumbra);
    for (int y = first; y < end; ++y) labels(y, x) *= labels(y, x) != label;
  }
  top = std::max(top, region.top), bottom = std::min(bottom, labels.height);
  Image<std::uint8_t> held(labels.height, labels.width);
  std::vector<std::pair<int, int>> open;
  for (int x = region.left; x < region.right; ++x) open.insert(open.end(), {{top, x}, {bottom, x}});
  while (!open.empty()) {
    const auto [y, x] = open.back();
    open.pop_back();
    const bool inside = y >= top && y <= bottom && labels.contains(x, y);
    if (!inside || held(y, x) || labels(y, x) != label) continue;
    held(y, x) = 1;
    open.insert(open.end(), {{y + 1, x}, {y - 1, x}, {y, x + 1}, {y, x - 1}});
  }
  for (int y = top; y < bottom; ++y) {
    for (int x = region.left; x < region.right; ++x) {
      if (labels(y, x) == label && !held(y, x)) labels(y, x) = 0;
    }
  }
}

}  // namespace

Image<std::int32_t> without_shadows(LabelView labels, ColourView rgb,
                                    const ShadowOptions& options) {
  Image<std::int32_t> result(labels);
  const Light light(rgb);
  for (const auto& [label, region] : measure_regions(labels)) {
    const int ceiling = region.bottom - options.highest * (region.bottom - region.top);
    std::vector<std::vector<Strip>> bands;
    for (const Strip& strip : shaded_strips(labels, label, region, ceiling, light, options)) {
      if (bands.empty() || !bands.back().back().meets(strip)) bands.emplace_back();
      bands.back().push_back(strip);
    }
    for (const std::vector<Strip>& band : bands) {
      if (width_of(band) >= options.least_width * std::sqrt(region.area) &&
          !is_like_body(band, labels, label, region, light, options.like_body)) {
        erase(band, result.view(), label, region);
      }
    }
  }
  return result;
}

}  // namespace vseg
