#include "motion/shots.h"

#include "image/filters.h"
#include "image/per_pixel.h"
#include "labelling/carry.h"
#include "motion/flow_samples.h"

namespace vseg {
namespace {

constexpr int kBlankRange = 12;  // grey levels
constexpr int kSpacing = 7;      // pixels; it shares no factor with the blocks of codecs

Field reduced(FloatView image) {
  const Field smooth = box_mean(image, 1);
  return vectorised([&] { return halve(smooth.view()); });
}

// At half size. In a logarithm, a change of light adds no detail.
Field log_light(ByteView grey) {
  return per_pixel([](float level) { return 100 * fast_log(level + 30); }, reduced(to_field(grey)));
}

// At half the size again. Taking off the mean along rows takes off flicker bands.
Field detail_of(FloatView light) {
  constexpr int kReach = 5;
  const Field smooth = box_mean(box_mean(reduced(light), 1), 1);
  auto detail = Field::unset(smooth.height(), smooth.width());
  for (int y = 0; y < smooth.height(); ++y) {
    const auto at = [&](int x) { return smooth(y, std::clamp(x, 0, smooth.width() - 1)); };
    float sum = 0;
    for (int x = -kReach; x < kReach; ++x) sum += at(x);
    for (int x = 0; x < smooth.width(); sum -= at(x++ - kReach)) {
      sum += at(x + kReach);
      detail(y, x) = smooth(y, x) - sum / (2 * kReach + 1);
    }
  }
  return detail;
}

// `image` is `reduction` times smaller than the flow.
Field carried(FloatView image, FlowView backward, int reduction) {
  auto flow = Flow::unset(image.height, image.width);
  const float scale = 1.f / reduction;
  for (int y = 0; y < image.height; ++y) {
    const float* in = backward.row(reduction * y);
    float* out = flow.view().row(y);
    for (int x = 0; x < image.width; ++x, in += 2 * reduction) {
      out[2 * x] = scale * in[0], out[2 * x + 1] = scale * in[1];
    }
  }
  return carry(image, flow);
}

float median_size(FloatView field) {
  return quantile(per_pixel([](float value) { return std::abs(value); }, field), 0.5f);
}

}  // namespace

bool is_blank(ByteView grey) {
  constexpr int kReach = 2;  // pixels over which noise is smoothed away
  constexpr int kBand = 8;   // rows; in most frames the first few settle it
  float darkest = 255, lightest = 0;
  for (int top = 0; top + 2 * kReach < grey.height && lightest - darkest < kBlankRange;
       top += kBand) {
    const int rows = std::min(kBand + 2 * kReach, grey.height - top);
    const Field smooth = box_mean(to_field({grey.row(top), rows, grey.width}), kReach);
    const auto [least, most] =
        std::minmax_element(smooth.view().row(kReach), smooth.view().row(rows - kReach));
    darkest = std::min(darkest, *least), lightest = std::max(lightest, *most);
  }
  return lightest - darkest < kBlankRange;
}

bool ShotBoundaryDetector::starts_shot(ColourView lab, ByteView grey, std::optional<Link> link) {
  const bool blank = is_blank(grey);
  Field light = log_light(grey);
  bool starts = true;
  if (link && !blank && lab_.height() == lab.height && lab_.width() == lab.width) {
    const bool fades = dissolves(light, link->backward);
    starts = is_cut(lab, grey, *link) || fades;
  } else {
    change_ = {}, replaced_ = 0;
  }
  lab_ = blank ? Colours() : Colours(lab), light_ = std::move(light);
  return starts;
}

bool ShotBoundaryDetector::is_cut(ColourView lab, ByteView grey, const Link& link) {
  double count = 0, errors = 0, levels = 0, squares = 0;
  for (int y = 0; y < lab.height; y += kSpacing) {
    for (int x = 0; x < lab.width; x += kSpacing, ++count) {
      const float* step = link.backward.pixel(y, x);
      const auto there = sample(lab_.view(), x + step[0], y + step[1]);
      const auto gap = [&](int c) {
        return std::abs(lab.pixel(y, x)[c] - std::floor(there[c] + 0.5f));
      };
      errors += gap(0) / 2 + gap(1) + gap(2), levels += grey(y, x), squares += square(grey(y, x));
    }
  }
  const float error = errors / count;
  const float contrast = std::sqrt(std::max(squares / count - levels * levels / count / count, 0.));
  const float usual = errors_.empty() ? 0 : std::min(errors_.front(), errors_.back());
  errors_ = {errors_.empty() ? error : errors_.back(), error};
  if (error <= std::max(options_.cut_error * contrast, options_.cut_jump * usual)) return false;
  const float followed = FlowSamples(grey, link.forward, link.backward).followed;
  return error > contrast * (options_.cut_error + 2 * followed);
}

// A dissolve adds the same picture in every frame.
bool ShotBoundaryDetector::dissolves(FloatView light, FlowView backward) {
  const Field detail = detail_of(light);
  Field change = per_pixel(std::minus<float>(), detail, detail_of(carried(light_, backward, 2)));
  float rate = 0;
  if (!change_.empty()) {
    // Signs and medians weigh all of the frame alike, so no one mover decides.
    const float coherence = mean_of(per_pixel(
        [](float now, float before) { return float((now * before > 0) - (now * before < 0)); },
        change, carried(change_, backward, 4)));
    if (const float excess = coherence - options_.ripple_coherence; excess > 0) {
      rate = excess * median_size(change) / (median_size(detail) + 0.5f);
    }
  }
  change_ = std::move(change);
  replaced_ = rate > options_.dissolve_share / 15 ? replaced_ + rate : 0;
  return replaced_ > options_.dissolve_share;
}

}  // namespace vseg
