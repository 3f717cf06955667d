#include "motion/background_tracker.h"

#include "image/filters.h"
#include "motion/parallax.h"
#include "motion/surface_fit.h"

namespace vseg {
namespace {

using Eigen::ArrayXf;

constexpr int kMostProposals = 5;  // groups, largest first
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
                 float tolerance, float precision_weight) {
  const ArrayXf& votes = samples.reliability;
  SurfaceFit best = SurfaceFit::Zero();
  float most = -1;
  for (const SurfaceFit& proposal : proposals) {
    const SurfaceFit fit = refine(samples, proposal, votes, 2 * tolerance, kProposalStiffness, 2);
    const ArrayXf rough = agreement(samples, fit, 1.5f * tolerance);
    const ArrayXf precise = agreement(samples, fit, tolerance / 3).square();
    const float support = (votes * (rough + precision_weight * precise)).sum();
    if (support > most) most = support, best = fit;
  }
  return refine(samples, best, votes, 1.5f * tolerance, kFinalStiffness, 3);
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
  const float tolerance = options_.flow_error + options_.error_growth * median_speed(samples);

  std::vector<MotionGroup> groups = grouper_.groups();
  std::stable_sort(groups.begin(), groups.end(), [](auto& a, auto& b) { return a.size > b.size; });
  groups.resize(std::min<std::size_t>(groups.size(), kMostProposals));
  std::vector<SurfaceFit> proposals{
      to_fit(last_), SurfaceFit::Zero(),
      fit_quadratics(samples.terms, samples.flow, samples.reliability, 1)};
  for (const auto& group : groups)
    proposals.push_back(affine_fit(group.motion.inverse(), samples.frame));
  const SurfaceFit fit = elect(samples, proposals, tolerance, options_.precision_weight);
  last_ = to_motion(fit);

  // The scene streams out to both sides of a camera that moves forward. Its sway cancels in a mean.
  frames_ = std::min(frames_ + 1, 20);
  drift_ += (fit.col(0).head<2>() - drift_) / frames_;
  const bool advancing = -drift_[1] > std::abs(drift_[0]) / 3 + options_.advance_speed;

  const Vectors moved = samples.terms.lazyProduct(fit);
  const SurfaceFit inverse = fit_quadratics(terms_at(samples.frame, samples.positions + moved),
                                            -moved, ArrayXf::Ones(samples.size()), 0);
  const float speed = moved.rowwise().norm().mean();
  const Parallax parallax = fit_parallax(samples, moved, tolerance, advancing, options_);
  return {samples.frame, to_motion(inverse), last_, parallax, speed};
}

}  // namespace vseg
