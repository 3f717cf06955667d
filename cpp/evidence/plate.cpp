#include "evidence/plate.h"

#include "common/filters.h"
#include "common/simd.h"
#include "common/warp.h"

namespace vseg {
namespace {

// The camera, in pixels a frame.
constexpr float kStillSpeed = 0.06f;  // within the flow's error
constexpr float kHalfKeptSpeed = 3;   // resampling blurs the plate, and parallax outdates it
constexpr float kDriftRate = 0.3f;    // weight of the newest frame in the camera's mean velocity
constexpr float kTravelSpeed = 0.6f;  // of that mean, at which the plate is given up

constexpr float kMostFrames = 40;  // the memory of the running means
constexpr float kHalfTrustFrames = 4;
constexpr float kFirstVariance = 20;  // squared Lab units, as is the next
constexpr float kLeastVariance = 6;
constexpr float kLightnessWeight = 0.25f;  // 8-bit Lab stretches lightness
constexpr float kLargestStep = 16;         // of a squared distance over the variance, in learning

// Log-odds.
constexpr float kEvenRatio = 8;  // of squared distance to variance
constexpr float kSlope = 2;
constexpr float kMostFor = 4;
constexpr float kMostAgainst = 4;
constexpr float kStillnessDiscount = 0.7f;  // of motion's odds against a pixel that differs

// A shadow keeps this share of the lightness or more, and about the same hue.
constexpr float kDeepestShadow = 0.5f;
constexpr float kShadowWeight = 0.05f;  // of its squared loss of lightness

constexpr int kGhostReach = 4;       // pixels
constexpr float kGhostContrast = 2;  // of an outline in the plate to the same one in the frame

template <class Colour, class Other>
float squared_distance(const Colour& first, const Other& second) {
  return kLightnessWeight * square(first[0] - second[0]) + square(first[1] - second[1]) +
         square(first[2] - second[2]);
}

float median(std::vector<float>& values) {
  std::nth_element(values.begin(), values.begin() + values.size() / 2, values.end());
  return values[values.size() / 2];
}

}  // namespace

Plate::Plate(int height, int width) : variance_(height, width), frames_(height, width) {
  mean_.fill({height, width});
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
      for (int c = 0; c < 3; ++c) warp.sample(before.mean_[c].view(), &mean_[c](y, 0));
      warp.sample(before.variance_.view(), &variance_(y, 0));
      float* frames = &frames_(y, 0);
      warp.sample(before.frames_.view(), frames);
      for (int x = 0; x < width; ++x) frames[x] *= kept * warp.inside()[x];
    }
  });
}

Image<float> Plate::trust() const {
  Image<float> trust(height(), width());
  for (int i = 0, size = trust.size(); i < size; ++i) {
    trust[i] = 1 - 1 / (1 + square(frames_[i] / kHalfTrustFrames));
  }
  return trust;
}

// Exposure scales lightness, and white balance shifts the hue, over the whole frame at once.
void Plate::match_exposure(ColourView lab) {
  constexpr int kStep = 97, kFewestSamples = 20;
  constexpr float kBlackLevel = 41;  // 8-bit lightness plus this is a power of luminance
  std::array<std::vector<float>, 3> changes;
  for (int i = 0; i < lab.size(); i += kStep) {
    if (frames_[i] < 1) continue;
    changes[0].push_back((lab.pixel(i)[0] + kBlackLevel) / (mean_[0][i] + kBlackLevel));
    for (int c = 1; c < 3; ++c) changes[c].push_back(lab.pixel(i)[c] - mean_[c][i]);
  }
  if (changes[0].size() < kFewestSamples) return;
  const float gain = median(changes[0]);
  for (float& value : mean_[0].view()) value = (value + kBlackLevel) * gain - kBlackLevel;
  for (int c = 1; c < 3; ++c) {
    const float shift = median(changes[c]);
    for (float& value : mean_[c].view()) value += shift;
  }
}

Image<float> Plate::difference_odds(ColourView lab) const {
  Image<float> odds(height(), width());
  VSEG_INDEPENDENT
  for (int i = 0; i < lab.size(); ++i) {
    const float seen = lab.pixel(i)[0], known = mean_[0][i];
    const bool shaded = (seen < known) & (seen > kDeepestShadow * known);
    const float distance =
        (shaded ? kShadowWeight : 1) * kLightnessWeight * square(seen - known) +
        square(lab.pixel(i)[1] - mean_[1][i]) + square(lab.pixel(i)[2] - mean_[2][i]);
    const float usual = variance_[i] + kLeastVariance;
    odds[i] = clamp(kSlope * fast_log((distance + 0.1f) / (kEvenRatio * usual)), -kMostAgainst, kMostFor);
  }
  return odds;
}

// An object that was part of the plate leaves a ghost there when it goes. The ghost's outline
// shows in the plate and not in the frame.
void Plate::forget_ghosts(ColourView lab, FloatView differs) {
  constexpr int kSpan = 4;  // pixels across an outline; also the side of a block
  Image<float> votes(height() / kSpan, width() / kSpan);
  const auto known = [&](int i) { return std::array{mean_[0][i], mean_[1][i], mean_[2][i]}; };
  for (int y = 0; y + kSpan < height(); y += 2) {
    for (int x = 0; x + kSpan < width(); x += 2) {
      const int here = y * width() + x;
      for (const int there : {here + kSpan, here + kSpan * width()}) {
        if ((differs[here] > 0) == (differs[there] > 0)) continue;
        const float in_plate = std::sqrt(squared_distance(known(here), known(there)));
        const float in_frame = std::sqrt(squared_distance(lab.pixel(here), lab.pixel(there)));
        votes(y / kSpan, x / kSpan) += in_plate - kGhostContrast * in_frame;
      }
    }
  }
  const Image<float> verdict = box_mean(votes, kGhostReach / 2);
  for (int y = 0; y < height(); ++y) {
    const float* row = &verdict(std::min(y / kSpan, votes.height() - 1), 0);
    for (int x = 0; x < width(); ++x) {
      if (differs(y, x) > 0 && row[std::min(x / kSpan, votes.width() - 1)] > 1) frames_(y, x) = 0;
    }
  }
}

Image<float> Plate::weigh(ColourView lab, FloatView log_odds) {
  Image<float> revised(log_odds);
  if (blank_) return revised;
  vectorised([&] {
    match_exposure(lab);
    const Image<float> differs = difference_odds(lab);
    forget_ghosts(lab, differs);
    const Image<float> trusted = trust();
    for (int i = 0; i < lab.size(); ++i) {
      const float excuse = kStillnessDiscount * ramp(differs[i], 0, kMostFor);
      revised[i] += trusted[i] * (differs[i] - excuse * std::min(revised[i], 0.f));
    }
  });
  return revised;
}

void Plate::learn(ColourView lab, ByteView covered) {
  if (travelling_) return;
  blank_ = false;
  vectorised([&] {
    Image<float> cover(height(), width());
    std::copy(covered.begin(), covered.end(), &cover[0]);
    const Image<float> near_cover = box_max(cover, 2);
    float *lightness = &mean_[0][0], *a = &mean_[1][0], *b = &mean_[2][0];
    float *variance = &variance_[0], *frames = &frames_[0];
    VSEG_INDEPENDENT
    for (int i = 0; i < lab.size(); ++i) {
      const float clear = 1 - near_cover[i], count = std::min(frames[i] + clear, kMostFrames);
      const float rate = clear / std::max(count, 1.f);
      const float dl = lab.pixel(i)[0] - lightness[i];
      const float da = lab.pixel(i)[1] - a[i], db = lab.pixel(i)[2] - b[i];
      const float distance = std::min(kLightnessWeight * dl * dl + da * da + db * db,
                                      kLargestStep * (variance[i] + kLeastVariance));
      variance[i] += rate * ((frames[i] < 1 ? kFirstVariance : distance) - variance[i]);
      lightness[i] += rate * dl, a[i] += rate * da, b[i] += rate * db;
      frames[i] = count;
    }
  });
}

}  // namespace vseg
