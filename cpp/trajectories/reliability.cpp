#include "trajectories/reliability.h"

#include <algorithm>

namespace vseg {
namespace {

constexpr float kLeastWeight = 1e-3f;        // a group of doubtful matches still needs a motion
constexpr float kReliableBackground = 0.5f;  // the thesis's alpha

int widest_group(const Matches& matches, const AffineGroups& groups) {
  struct Moments {
    double x = 0, y = 0, squares = 0;
  };
  std::vector<Moments> moments(groups.count());
  for (int i = 0; i < matches.size(); ++i) {
    if (groups.labels[i] == kNoGroup) continue;
    Moments& own = moments[groups.labels[i]];
    const double x = matches.x[i], y = matches.y[i], share = 1. / groups.sizes[groups.labels[i]];
    own.x += share * x, own.y += share * y, own.squares += share * (x * x + y * y);
  }
  const auto spread = [](const Moments& m) { return m.squares - m.x * m.x - m.y * m.y; };
  const auto narrower = [&](const Moments& a, const Moments& b) { return spread(a) < spread(b); };
  return int(std::max_element(moments.begin(), moments.end(), narrower) - moments.begin());
}

}  // namespace

std::vector<float> reliabilities(const Matches& matches, const AffineGroups& groups,
                                 Reliability measure, float noise_floor) {
  if (measure == Reliability::kNone) return {};
  std::vector<float> weights(matches.size(), kLeastWeight);
  for (int i = 0; i < matches.size(); ++i) {
    float own = 0, others = 0, best_other = 0;
    int rivals = 0;
    for (int group = 0; group < groups.count(); ++group) {
      if (groups.sizes[group] == 0) continue;
      const float likelihood =
          1 / (groups.motions[group].squared_residual(matches, i) + noise_floor);
      if (group == groups.labels[i]) {
        own = likelihood;
      } else {
        others += likelihood, best_other = std::max(best_other, likelihood), ++rivals;
      }
    }
    const float rival = measure == Reliability::kMargin       ? best_other
                        : measure == Reliability::kMeanMargin ? others / std::max(rivals, 1)
                                                              : 0;
    if (own > rival) weights[i] = std::max((own - rival) / (own + others), kLeastWeight);
  }
  return weights;
}

void compensate_camera(const AffineGroups& groups, const std::vector<float>& reliabilities,
                       Matches& matches) {
  const int background = widest_group(matches, groups);
  AffineFit fit;
  for (int i = 0; i < matches.size(); ++i) {
    if (groups.labels[i] == background && reliabilities[i] > kReliableBackground)
      fit.add(matches, i);
  }
  const Affine back = fit.solve().inverse();
  for (int i = 0; i < matches.size(); ++i) {
    const float x = matches.x[i] + matches.dx[i], y = matches.y[i] + matches.dy[i];
    matches.dx[i] += back.dx(x, y);
    matches.dy[i] += back.dy(x, y);
  }
}

}  // namespace vseg
