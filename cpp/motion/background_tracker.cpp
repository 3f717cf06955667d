#include "motion/background_tracker.h"

#include "image/filters.h"
#include "motion/parallax.h"
#include "motion/surface_fit.h"

namespace vseg {
namespace {

using Eigen::ArrayXf;

constexpr int kMostProposals = 5;     // groups, largest first
constexpr float kOutlierRate = 0.3f;  // weight of the newest frame
// Proposals stay nearly affine, or they would bend to cover two surfaces badly.
constexpr float kProposalStiffness = 0.1f;
constexpr float kFinalStiffness = 3e-3f;

SurfaceFit affine_fit(const Affine& motion, const Centred& frame) {
  SurfaceFit fit = SurfaceFit::Zero();
  fit.row(0) << motion.dx(frame.centre_x, frame.centre_y),
      motion.dy(frame.centre_x, frame.centre_y);
  fit.row(1) << motion.xx / frame.scale, motion.yx / frame.scale;
  fit.row(2) << motion.xy / frame.scale, motion.yy / frame.scale;
  return fit;
}

float median_speed(const FlowSamples& samples) {
  const ArrayXf speeds = samples.flow.rowwise().norm();
  return quantile(std::vector(speeds.data(), speeds.data() + speeds.size()), 0.5f);
}

SurfaceFit elect(const FlowSamples& samples, const std::vector<SurfaceFit>& proposals,
                 const ArrayXf& votes, float tolerance) {
  SurfaceFit best = SurfaceFit::Zero();
  float most = -1;
  for (const SurfaceFit& proposal : proposals) {
    const SurfaceFit fit = refine(samples, proposal, votes, 2 * tolerance, kProposalStiffness, 2);
    const float support = (votes * agreement(samples, fit, 1.5f * tolerance)).sum();
    if (support > most) most = support, best = fit;
  }
  return refine(samples, best, votes, 1.5f * tolerance, kFinalStiffness, 3);
}

// Water can fill most of a fixed camera's view and drift as one, but never precisely.
bool camera_stands(const FlowSamples& samples, const SurfaceFit& rival, const ArrayXf& votes,
                   bool stood, const CameraOptions& options) {
  // The sky stands still for a camera in a car too.
  const ArrayXf textured = (samples.reliability > 0.5f).select(votes, 0);
  const auto precise_support = [&](const SurfaceFit& fit) {
    return (textured * agreement(samples, fit, options.flow_error / 3).square()).sum();
  };
  return (stood ? 3 : 1) * precise_support(SurfaceFit::Zero()) >
         std::max((stood ? 3 : 1.5f) * precise_support(rival),
                  options.still_share * textured.sum());
}

ArrayXf carried(FloatView grid, const FlowSamples& samples) {
  ArrayXf values = ArrayXf::Zero(samples.size());
  for (int i = 0; i < samples.size() && grid.size() > 0; ++i) {
    values[i] = sample(grid, i % samples.columns + samples.flow(i, 0) / FlowSamples::kSpacing,
                       i / samples.columns + samples.flow(i, 1) / FlowSamples::kSpacing)[0];
  }
  return values;
}

}  // namespace

BackgroundTracker::BackgroundTracker(ByteView grey, int most_groups, const CameraOptions& options)
    : options_(options), previous_(grey), tracker_({}), grouper_({DivisiveOptions{most_groups}}) {
  tracker_.seed(grey);
  grouper_.update(tracks());
}

BackgroundMotion BackgroundTracker::advance(ByteView grey, FlowView forward, FlowView backward,
                                            ByteView ignored) {
  tracker_.advance(forward, backward);
  tracker_.seed(grey);
  grouper_.update(tracks());

  FlowSamples samples(grey, forward, backward);
  // Before a blank wall, the only flow is the movers'. The camera then keeps its last motion.
  samples.prefer(samples.terms.lazyProduct(to_fit(last_)), grey, previous_, options_.flat_votes);
  previous_ = Image<std::uint8_t>(grey);
  samples.ignore(ignored);
  ArrayXf outlying = carried(outlying_, samples);
  const ArrayXf votes = samples.reliability * (1 - options_.mover_discount * outlying);
  const float tolerance = options_.flow_error + options_.error_growth * median_speed(samples);

  std::vector<MotionGroup> groups = grouper_.groups();
  std::stable_sort(groups.begin(), groups.end(), [](auto& a, auto& b) { return a.size > b.size; });
  groups.resize(std::min<std::size_t>(groups.size(), kMostProposals));
  std::vector<SurfaceFit> proposals{to_fit(last_),
                                    fit_quadratics(samples.terms, samples.flow, votes, 1)};
  for (const auto& group : groups)
    proposals.push_back(affine_fit(group.motion.inverse(), samples.frame));
  SurfaceFit fit = elect(samples, proposals, votes, tolerance);
  // The scene streams out to both sides of a camera that moves forward. Its sway cancels in a mean.
  frames_ = std::min(frames_ + 1, 20);
  drift_ += (fit.col(0).head<2>() - drift_) / frames_;
  const bool advancing = -drift_[1] > std::abs(drift_[0]) / 3 + options_.advance_speed;
  standing_ = !advancing && camera_stands(samples, fit, votes, standing_, options_);
  if (standing_) {
    fit = refine(samples, SurfaceFit::Zero(), votes, options_.flow_error / 3, kFinalStiffness, 1);
  }

  const ArrayXf misfit = 1 - agreement(samples, fit, 2 * tolerance);
  outlying += kOutlierRate * (misfit.square() * samples.reliability - outlying);
  outlying_ = Image<float>(FloatView{outlying.data(), samples.rows, samples.columns});
  last_ = to_motion(fit);

  const Vectors moved = samples.terms.lazyProduct(fit);
  const SurfaceFit inverse = fit_quadratics(terms_at(samples.frame, samples.positions + moved),
                                            -moved, ArrayXf::Ones(samples.size()), 0);
  const float speed = moved.rowwise().norm().mean();
  const Parallax parallax = fit_parallax(samples, moved, tolerance, advancing, options_);
  BackgroundMotion motion{samples.frame, to_motion(inverse), last_, parallax, speed, {}};
  if (advancing) {
    // One frame's epipole follows the camera's sway. Those near the picture weigh most in the sum.
    const Eigen::Vector3f epipole(parallax.epipole.data());
    heading_ += (epipole * epipole.z() - heading_) / frames_;
    const Eigen::Vector2f place = heading_.head<2>() / (heading_.z() + 1e-6f) / samples.frame.scale;
    motion.heading = {place.x() + samples.frame.centre_x, place.y() + samples.frame.centre_y};
  }
  return motion;
}

}  // namespace vseg
