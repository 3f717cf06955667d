// One object's mask, cut in a window that moves and scales with it.
#pragma once

#include "engine/outline/appearance.h"
#include "engine/outline/motion.h"
#include "engine/outline/reference.h"
#include "engine/outline/search.h"

namespace vseg {

// In each frame: `search` if it is lost, `cut`, settle with the others, `learn` and `paint`.
// Different outlines may cut, and learn, on different threads.
class Outline {
 public:
  // Learns from a frame in which the object is the `mask` that fills `box`. Its window will have at
  // most `samples`. If that frame `is_key`, later ones are matched with it, and a lost object is
  // sought.
  Outline(const Moment& moment, const Rect& box, ByteView mask, const Extent& extent, int samples,
          bool is_key, const OutlineOptions& options);

  // Where the lost object shows in the frame, if it does.
  std::optional<Point> search(const Moment& moment, const Extent& extent,
                              const std::vector<const Extent*>& others) const;

  // Finds the object in the next frame. The two log-odds have the working size, or are empty:
  // `prior` is added to its own, and `strategy` replaces those of its appearance model.
  void cut(const Moment& moment, const Extent& extent, FloatView prior, FloatView strategy);

  // How strongly an outline holds the samples around its mask.
  struct Claim {
    Window window;
    Field strength;
  };
  Claim claim() const;
  void yield_to(const Claim& rival);
  // A body that was cut out with it, but has come loose.
  Shape shed() const { return {shed_, window()}; }
  // Takes that body from another, and its window too.
  void take_shed(Outline& other);

  // Null if nothing of it shows.
  std::shared_ptr<Sighting> sighting(const Moment& moment) const;
  // Updates the models to the settled mask.
  void learn(const Moment& moment, const Extent& extent);
  // On the pixels of the frame's labels that are still 0.
  void paint(ImageView<std::int32_t> labels, std::int32_t label) const;

  const Window& window() const { return picture_.window; }
  // The J of its mask if each sample showed the object as often as its log-odds say.
  float confidence() const { return confidence_; }

 private:
  Window window_for(const Moment& moment, const Extent& extent) const;

  OutlineOptions options_;
  int samples_, age_ = 0;
  Picture picture_;
  Mask mask_, shed_, full_mask_;
  Field log_odds_;
  Field usual_, gain_;  // the masks and `MotionCues::gain`, averaged along the flow
  Appearance appearance_;
  bool learns_looks_ = false;
  float confidence_ = 1;
  Motion motion_;
  std::optional<Reference> reference_;
  std::optional<Search> search_;
};

float expected_overlap(FloatView log_odds, ByteView mask);

}  // namespace vseg
