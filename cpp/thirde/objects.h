// Whole objects as densities over pixel features, relearned in each frame (Thirde 2007, 4.3).
#pragma once

#include "thirde/density.h"

namespace vseg::thirde {

// A density over `count` consecutive features. An object's density is the product of its factors.
struct Factor {
  int count;
  DensityOptions density;
};

// Learns each label's density from `before` and scores the pixels of `after` near the objects.
// `scales` has no planes, or one for each feature of `after`: see `Density::log_density`.
Evidence object_evidence(const Planes& before, LabelView labels, const Planes& after,
                         const Planes& scales, const std::vector<Factor>& factors);

}  // namespace vseg::thirde
