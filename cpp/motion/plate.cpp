#include "motion/plate.h"

#include <utility>

#include "image/filters.h"
#include "image/packed_colour.h"
#include "image/per_pixel.h"
#include "image/warp.h"
#include "motion/surface_fit.h"

namespace vseg {

Plate::Plate(int height, int width, const PlateOptions& options)
    : options_(options), scaled_(options), frames_(height, width) {
  colours_.mean.fill(frames_);
  colours_.variance = frames_;
}

void Plate::follow(const BackgroundMotion& background, ColourView lab) {
  constexpr float kDriftRate = 0.3f;   // weight of the newest frame
  constexpr float kHalfKeptSpeed = 3;  // pixels a frame; parallax outdates the plate
  drift_[0] += kDriftRate * (background.backward.dx(0, 0) - drift_[0]);
  drift_[1] += kDriftRate * (background.backward.dy(0, 0) - drift_[1]);
  drift_[2] += kDriftRate * (background.backward.dx.terms[1] - drift_[2]);
  travelling_ = std::hypot(drift_[0], drift_[1], 0.5f * drift_[2]) > options_.travel_speed;
  if (travelling_ && !blank_) frames_ = {height(), width()}, pending_ = {}, blank_ = true;
  if (blank_) return;

  // Resampling blurs the plate, so motion adds up until following it plainly fits the frame better.
  pending_ += background.backward;
  const float in_place = mismatch(lab, background.frame, {});
  const float moved = mismatch(lab, background.frame, pending_);
  if (moved > in_place) pending_ = {};
  if (moved >= 0.95f * in_place) return;
  resample(std::exchange(pending_, {}), 1 / (1 + square(background.speed / kHalfKeptSpeed)));
}

float Plate::mismatch(ColourView lab, const Centred& frame, const SurfaceMotion& motion) const {
  constexpr int kStep = 5;
  float sum = 0;
  for (int y = kStep; y < height() - kStep; y += kStep) {
    for (int x = kStep; x < width() - kStep; x += kStep) {
      if (frames_(y, x) < 1) continue;
      const float u = frame.x(x), v = frame.y(y);
      const float known =
          sample(colours_.mean[0].view(), x + motion.dx(u, v), y + motion.dy(u, v))[0];
      sum += std::min(std::abs(lab.pixel(y, x)[0] - known), 4 * options_.least_distance);
    }
  }
  return sum;
}

void Plate::resample(const SurfaceMotion& motion, float kept) {
  // Many cameras darken their outermost pixels, and those stay where they are.
  constexpr int kRim = 4;
  const PlateColours colours = colours_;
  Image<float> inner(height(), width());
  for (int y = kRim; y < height() - kRim; ++y) {
    std::copy_n(&frames_(y, kRim), width() - 2 * kRim, &inner(y, kRim));
  }
  RowWarp warp(height(), width());
  const Image<float, 2> flow = surface_flow(motion, height(), width());
  vectorised([&, width = width()] {
    for (int y = 0; y < height(); ++y) {
      warp.aim(y, &flow(y, 0));
      for (int c = 0; c < 3; ++c) warp.sample(colours.mean[c].view(), &colours_.mean[c](y, 0));
      warp.sample(colours.variance.view(), &colours_.variance(y, 0));
      float* frames = &frames_(y, 0);
      warp.sample(FloatView(inner), frames);
      for (int x = 0; x < width; ++x) frames[x] *= kept * warp.inside()[x];
    }
  });
}

// Exposure scales lightness, and white balance shifts the hue, over the whole frame at once. Any
// other change of most pixels, such as a switch to infrared, leaves nothing to keep.
void Plate::match_lighting(ColourView lab) {
  constexpr int kStep = 97, kFewestSamples = 20;
  constexpr float kBlackLevel = 41;  // 8-bit lightness plus this is a power of luminance
  auto& mean = colours_.mean;
  std::array<std::vector<float>, 3> changes;
  for (int i = 0; i < lab.size(); i += kStep) {
    if (frames_[i] < 1) continue;
    changes[0].push_back((lab.pixel(i)[0] + kBlackLevel) / (mean[0][i] + kBlackLevel));
    for (int c = 1; c < 3; ++c) changes[c].push_back(lab.pixel(i)[c] - mean[c][i]);
  }
  if (changes[0].size() < kFewestSamples) return;
  const float gain = quantile(changes[0], 0.5f);
  for (float& value : mean[0].view())
    value = std::max((value + kBlackLevel) * gain - kBlackLevel, 0.f);
  for (int c = 1; c < 3; ++c) {
    const float shift = quantile(changes[c], 0.5f);
    for (float& value : mean[c].view()) value += shift;
  }

  std::vector<float> ratios;
  for (int i = 0; i < lab.size(); i += kStep) {
    if (frames_[i] < 1) continue;
    const auto gap = [&](int c) { return lab.pixel(i)[c] - mean[c][i]; };
    ratios.push_back(squared_distance(gap(0), gap(1), gap(2)) /
                     (colours_.variance[i] + options_.least_variance));
  }
  if (quantile(ratios, 0.4f) > options_.relit_ratio) frames_ = {height(), width()};
}

Image<float> Plate::trust() const {
  return per_pixel(
      [half = options_.half_trust](float frames) { return 1 - 1 / (1 + square(frames / half)); },
      frames_);
}

Image<std::uint8_t> Plate::outliers(ColourView lab, float deviations) const {
  Image<std::uint8_t> outliers(height(), width());
  vectorised([&, lab, o = scaled_] {
    const float *lightness = &colours_.mean[0][0], *a = &colours_.mean[1][0];
    const float *b = &colours_.mean[2][0], *frames = &frames_[0];
    const Image<Packed> packed = pack(lab);
    const Packed* frame = &packed[0];
    const float *variance = &colours_.variance[0], limit = square(deviations);
    std::uint8_t* out = &outliers[0];
    VSEG_INDEPENDENT
    for (int i = 0, size = lab.size(); i < size; ++i) {
      const float distance =
          squared_distance(channel(frame[i], 0) - lightness[i], channel(frame[i], 1) - a[i],
                           channel(frame[i], 2) - b[i]);
      out[i] = (frames[i] >= 1) & (distance > limit * (variance[i] + o.least_variance));
    }
  });
  return outliers;
}

Field Plate::weigh(ColourView lab) {
  if (blank_) return {height(), width()};
  scaled_ = scaled_to_contrast(options_, lab);
  return vectorised([&, lab, o = scaled_] {
    match_lighting(lab);
    const Field differs = difference_odds(colours_, lab, o);
    forget(find_ghosts(colours_, lab, differs, o));
    return per_pixel(std::multiplies<float>(), trust(), differs);
  });
}

void Plate::learn(ColourView lab, ByteView covered) {
  if (travelling_) return;
  blank_ = false;
  vectorised([&, lab, o = scaled_] {
    // The pixels around an object hold some of its colour.
    const Field near_cover = to_field(dilate(covered, 2));
    const Image<Packed> frame = pack(lab);
    float *lightness = &colours_.mean[0][0], *a = &colours_.mean[1][0], *b = &colours_.mean[2][0];
    float *variance = &colours_.variance[0], *frames = &frames_[0];
    VSEG_INDEPENDENT
    for (int i = 0; i < lab.size(); ++i) {
      const float dl = channel(frame[i], 0) - lightness[i];
      const float da = channel(frame[i], 1) - a[i], db = channel(frame[i], 2) - b[i];
      const float distance = squared_distance(dl, da, db);
      // A part of an object that the mask misses must not become background at once.
      const float surprise = distance / (3 * o.unsure_ratio * (variance[i] + o.least_variance));
      const float doubt = std::max(surprise * frames[i] / o.memory, 1.f);
      const float clear = 1 - near_cover[i], count = std::min(frames[i] + clear, o.memory);
      const float rate = clear / (std::max(count, 1.f) * doubt * std::min(doubt, 4.f));
      variance[i] += rate * ((frames[i] < 1 ? 3 * o.least_variance : distance) - variance[i]);
      lightness[i] += rate * dl, a[i] += rate * da, b[i] += rate * db;
      frames[i] = count;
    }
  });
}

void Plate::forget(ByteView mask) {
  float* frames = &frames_[0];
  VSEG_INDEPENDENT
  for (int i = 0; i < mask.size(); ++i) frames[i] *= !mask[i];
}

}  // namespace vseg
