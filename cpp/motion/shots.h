// Where one shot ends and the next begins: at a cut, a dissolve or a blank frame.
#pragma once

#include <optional>

#include "image/image.h"

namespace vseg {

struct ShotOptions {
  // Across a cut, flow leaves a Lab error above this share of the frame's contrast, plus twice the
  // share of the texture that it follows there and back...
  float cut_error = 0.1f;
  float cut_jump = 2.2f;  // ...and this many times that of the last two frames, as noise does not
  // What flow leaves unexplained on water agrees this well from one frame to the next.
  float ripple_coherence = 0.2f;
  // Of the picture's detail. A dissolve replaces this much more steadily, within 15 frames.
  float dissolve_share = 0.18f;
};

// Whether the frame shows nothing.
bool is_blank(ByteView grey);

// Takes the frames of a clip in order, forward or backward in time. All have one size.
class ShotBoundaryDetector {
 public:
  struct Link {
    FlowView forward, backward;  // between the frame before and this one
  };

  explicit ShotBoundaryDetector(const ShotOptions& options) : options_(options) {}

  // Blank frames, and those in the second half of a dissolve, are each a shot.
  bool starts_shot(ColourView lab, ByteView grey, std::optional<Link> link);

 private:
  bool is_cut(ColourView lab, ByteView grey, const Link& link);
  bool dissolves(FloatView light, FlowView backward);

  ShotOptions options_;
  Colours lab_;  // of the frame before, unless that was blank
  std::vector<float> errors_;
  Field light_, change_;  // that frame's logarithm, and the detail that it added
  float replaced_ = 0;
};

}  // namespace vseg
