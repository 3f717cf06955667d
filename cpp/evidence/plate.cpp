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
constexpr float kSoftStep = 8;
constexpr float kSharpStep = 20;
constexpr float kMostDoubt = 4;
constexpr float kLeastDistance = 8;
constexpr float kFullDistance = 20;
constexpr float kLargestStep = 16;         // of a squared distance over the variance, in learning

// Log-odds.
constexpr float kSameRatio = 1;
constexpr float kUnsureRatio = 5;
constexpr float kOtherRatio = 20;
constexpr float kShadowAgainst = 1;
constexpr float kMostFor = 6;
constexpr float kMostAgainst = 4;
constexpr float kStillnessDiscount = 0.7f;  // of motion's odds against a pixel that differs

// A shadow keeps this share of the lightness or more, and about the same hue.
constexpr float kDeepestShadow = 0.5f;
constexpr float kShadowWeight = 0.05f;  // of its squared loss of lightness

constexpr int kGhostReach = 4;       // pixels
constexpr float kGhostVotes = 8;
constexpr float kGhostContrast = 3;  // of an outline in the plate to the same one in the frame

template <class Colour, class Other>
float squared_distance(const Colour& first, const Other& second) {
  return kLightnessWeight * square(first[0] - second[0]) + square(first[1] - second[1]) +
         square(first[2] - second[2]);
}

// The largest rise of `distance` on a straight way to each pixel from the nearest one that is
// background by `odds`, for the gentlest of four directions.
Image<float> least_step(FloatView distance, FloatView odds) {
  constexpr float kUnreached = 255;
  const int height = odds.height, width = odds.width;
  Image<float> least(height, width, kUnreached);
  const auto extend = [&](float rise, int i, int from) {
    return odds[i] < -kMostAgainst / 2 ? 0 : std::max(rise, distance[i] - distance[from]);
  };
  for (const int step : {1, -1}) {
    std::vector<float> rises(width, kUnreached);
    for (int k = 2; k < height; ++k) {
      const int row = (step > 0 ? k : height - 1 - k) * width;
      for (int x = 0; x < width; ++x) {
        rises[x] = extend(rises[x], row + x, row + x - 2 * step * width);
        least[row + x] = std::min(least[row + x], rises[x]);
      }
    }
    for (int y = 0; y < height; ++y) {
      float rise = kUnreached;
      for (int k = 2; k < width; ++k) {
        const int i = y * width + (step > 0 ? k : width - 1 - k);
        rise = extend(rise, i, i - 2 * step);
        least[i] = std::min(least[i], rise);
      }
    }
  }
  return least;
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
  Image<float> odds(height(), width()), distance(height(), width());
  VSEG_INDEPENDENT
  for (int i = 0; i < lab.size(); ++i) {
    const float seen = lab.pixel(i)[0], known = mean_[0][i];
    const bool shaded = (seen < known) & (seen > kDeepestShadow * known);
    const float lightness = kLightnessWeight * square(seen - known);
    const float hue = square(lab.pixel(i)[1] - mean_[1][i]) + square(lab.pixel(i)[2] - mean_[2][i]);
    const float unshaded = hue + (shaded ? kShadowWeight : 1) * lightness;
    const float usual = variance_[i] + kLeastVariance;
    const float same = 1 - ramp((lightness + hue) / usual, kSameRatio, kUnsureRatio);
    const float other = ramp(unshaded / usual, kUnsureRatio, kOtherRatio) *
                        ramp(std::sqrt(unshaded), kLeastDistance, kFullDistance);
    const float shadow = shaded ? (1 - same) * (1 - ramp(unshaded / usual, kSameRatio, kUnsureRatio)) : 0;
    distance[i] = std::sqrt(lightness + hue);
    odds[i] = kMostFor * other - kMostAgainst * same - kShadowAgainst * shadow;
  }
  const Image<float> step = least_step(distance, odds);
  for (int i = 0; i < lab.size(); ++i) {
    odds[i] = std::min(odds[i], kMostFor * ramp(step[i], kSoftStep, kSharpStep));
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
      if (differs(y, x) > 0 && row[std::min(x / kSpan, votes.width() - 1)] > kGhostVotes) frames_(y, x) = 0;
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
            const float dl = lab.pixel(i)[0] - lightness[i];
      const float da = lab.pixel(i)[1] - a[i], db = lab.pixel(i)[2] - b[i];
      const float distance = kLightnessWeight * dl * dl + da * da + db * db;
      // A part of an object that the mask misses must not become background at once.
      const float surprise = distance / (kLargestStep * (variance[i] + kLeastVariance));
      const float doubt = std::max(surprise * std::min(frames[i] / kMostFrames, 1.f), 1.f);
      const float rate = clear / (std::max(count, 1.f) * doubt * std::min(doubt, kMostDoubt));
      variance[i] += rate * ((frames[i] < 1 ? kFirstVariance : distance) - variance[i]);
      lightness[i] += rate * dl, a[i] += rate * da, b[i] += rate * db;
      frames[i] = count;
    }
  });
}

}  // namespace vseg
