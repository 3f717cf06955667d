#include "motion/plate.h"

#include "image/filters.h"
#include "image/simd.h"
#include "image/warp.h"

namespace vseg {
namespace {

// The camera, in pixels a frame.
constexpr float kStillSpeed = 0.06f;  // within the flow's error
constexpr float kHalfKeptSpeed = 3;   // resampling blurs the plate, and parallax outdates it
constexpr float kTravelSpeed = 0.6f;  // of its recent velocity, at which the plate is given up
constexpr float kDriftRate = 0.3f;    // weight of the newest frame in that velocity

constexpr float kMostFrames = 40;  // the memory of the running means
constexpr float kHalfTrustFrames = 4;
constexpr float kFirstVariance = 20;  // squared Lab units
constexpr int kCoverMargin = 2;       // pixels around an object that hold some of its colour
// A part of an object that the mask misses must not become background at once, so a colour this
// many variances off is learned more slowly, by up to kMostDoubt times its excess.
constexpr float kSurprise = 16;
constexpr float kMostDoubt = 4;

// The share of motion's odds against a pixel that is waived where it plainly differs.
constexpr float kStillnessDiscount = 0.7f;

}  // namespace

Plate::Plate(int height, int width) : frames_(height, width) {
  colours_.mean.fill(frames_);
  colours_.variance = frames_;
}

void Plate::follow(const BackgroundMotion& background) {
  drift_[0] += kDriftRate * (background.backward.dx(0, 0) - drift_[0]);
  drift_[1] += kDriftRate * (background.backward.dy(0, 0) - drift_[1]);
  travelling_ = std::hypot(drift_[0], drift_[1]) > kTravelSpeed;
  if (travelling_ && !blank_) frames_ = {height(), width()}, blank_ = true;
  if (blank_ || background.speed < kStillSpeed) return;

  const Plate before = *this;
  const float kept = 1 / (1 + square(background.speed / kHalfKeptSpeed));
  RowWarp warp(height(), width());
  std::vector<float> flow(2 * width());
  vectorised([&, frame = background.frame, motion = background.backward, width = width()] {
    for (int y = 0; y < height(); ++y) {
      for (int x = 0; x < width; ++x) {
        flow[2 * x] = motion.dx(frame.x(x), frame.y(y));
        flow[2 * x + 1] = motion.dy(frame.x(x), frame.y(y));
      }
      warp.aim(y, flow.data());
      for (int c = 0; c < 3; ++c)
        warp.sample(before.colours_.mean[c].view(), &colours_.mean[c](y, 0));
      warp.sample(before.colours_.variance.view(), &colours_.variance(y, 0));
      float* frames = &frames_(y, 0);
      warp.sample(before.frames_.view(), frames);
      for (int x = 0; x < width; ++x) frames[x] *= kept * warp.inside()[x];
    }
  });
}

// Exposure scales lightness, and white balance shifts the hue, over the whole frame at once.
void Plate::match_exposure(ColourView lab) {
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
}

Image<float> Plate::weigh(ColourView lab, FloatView log_odds) {
  Image<float> revised(log_odds);
  if (blank_) return revised;
  vectorised([&, lab] {
    match_exposure(lab);
    const Image<float> differs = difference_odds(colours_, lab);
    const Image<std::uint8_t> ghosts = find_ghosts(colours_, lab, differs);
    float* frames = &frames_[0];
    VSEG_INDEPENDENT
    for (int i = 0; i < lab.size(); ++i) {
      frames[i] *= 1 - ghosts[i];
      const float trust = 1 - 1 / (1 + square(frames[i] / kHalfTrustFrames));
      const float waived = kStillnessDiscount * ramp(differs[i], 0, kPlainlyOther);
      revised[i] += trust * (differs[i] - waived * std::min(revised[i], 0.f));
    }
  });
  return revised;
}

void Plate::learn(ColourView lab, ByteView covered) {
  if (travelling_) return;
  blank_ = false;
  vectorised([&, lab] {
    Image<float> cover(height(), width());
    std::copy(covered.begin(), covered.end(), &cover[0]);
    const Image<float> near_cover = box_max(cover, kCoverMargin);
    float *lightness = &colours_.mean[0][0], *a = &colours_.mean[1][0], *b = &colours_.mean[2][0];
    float *variance = &colours_.variance[0], *frames = &frames_[0];
    VSEG_INDEPENDENT
    for (int i = 0; i < lab.size(); ++i) {
      const float dl = lab.pixel(i)[0] - lightness[i];
      const float da = lab.pixel(i)[1] - a[i], db = lab.pixel(i)[2] - b[i];
      const float distance = squared_distance(dl, da, db);
      const float surprise = distance / (kSurprise * (variance[i] + kLeastVariance));
      const float doubt = std::max(surprise * frames[i] / kMostFrames, 1.f);
      const float clear = 1 - near_cover[i], count = std::min(frames[i] + clear, kMostFrames);
      const float rate = clear / (std::max(count, 1.f) * doubt * std::min(doubt, kMostDoubt));
      variance[i] += rate * ((frames[i] < 1 ? kFirstVariance : distance) - variance[i]);
      lightness[i] += rate * dl, a[i] += rate * da, b[i] += rate * db;
      frames[i] = count;
    }
  });
}

Image<std::uint8_t, 3> Plate::picture() const {
  Image<std::uint8_t, 3> picture(height(), width());
  for (int i = 0; i < picture.size(); ++i) {
    for (int c = 0; c < 3; ++c)
      picture[3 * i + c] = std::uint8_t(clamp(colours_.mean[c][i], 0, 255));
  }
  return picture;
}

void Plate::forget(ByteView mask) {
  for (int i = 0; i < mask.size(); ++i) frames_[i] *= !mask[i];
}

}  // namespace vseg
