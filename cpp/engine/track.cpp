#include "engine/track.h"

namespace vseg {
namespace {

constexpr double kRecolouring = 0.15;  // of the way to a mask's palette, in one frame

}  // namespace

void Track::learn(const std::shared_ptr<Sighting>& seen, bool placed) {
  extent.observe(seen.get(), placed);
  unseen = seen ? 0 : unseen + 1;
  if (!seen) return;
  last = seen, ++frames;
  if (placed) return;  // The colours might be the other's.
  const float rate = std::max(kRecolouring, 1. / frames) * extent.visible * extent.visible;
  palette = mix(palette, seen->palette, rate);
}

void Track::learn_from_outline(const Moment& moment, bool placed) {
  learn(outline->sighting(moment), placed);
  outline->learn(moment, extent);
}

void Track::reshape(const std::shared_ptr<Sighting>& seen) {
  static_cast<Shape&>(extent) = *seen, last = seen;
}

void redetect(const Moment& moment, const Tracks& tracks) {
  std::vector<const Extent*> in_view;
  for (const Track* track : tracks) {
    if (!track->extent.lost()) in_view.push_back(&track->extent);
  }
  for (Track* track : tracks) {
    if (!track->outline || !track->extent.lost()) continue;
    if (const auto place = track->outline->search(moment, track->extent, in_view)) {
      static_cast<Movement&>(track->extent) = {};
      track->extent.move(*place - track->extent.centre);
    }
  }
}

}  // namespace vseg
