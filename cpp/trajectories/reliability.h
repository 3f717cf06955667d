// What AEM-b+ adds to AEM-b: weights for doubtful matches, and undoing the camera's motion
// (Zhao 2019, 6.2.4 and 6.2.5).
#pragma once

#include <vector>

#include "trajectories/affine_em.h"

namespace vseg {

// How the likelihood of a match's own group is set against those of the others.
enum class Reliability {
  kNone,
  kMargin,      // less the best other (6.13)
  kMeanMargin,  // less the mean of the others (6.14)
  kLikelihood,  // as it is (6.15)
};

// A weight up to 1 for each match, or none at all for Reliability::kNone.
std::vector<float> reliabilities(const Matches& matches, const AffineGroups& groups,
                                 Reliability measure, float noise_floor);

// Takes the most widespread group for the background, and removes its motion from all matches.
void compensate_camera(const AffineGroups& groups, const std::vector<float>& reliabilities,
                       Matches& matches);

}  // namespace vseg
