// Where a region or an object will be in the next frame (Thirde 2007, 5.4.1 and 6.4).
#pragma once

#include <memory>

#include "thirde/planes.h"

namespace vseg::thirde {

// Maps (x, y, 1) in one frame to x and y in the next.
using Warp = Eigen::Matrix<float, 2, 3>;

enum class Prediction { kCopy, kAffine, kKalman, kInteracting };

// What a predictor may use besides the pixels that it moves.
struct Cues {
  FlowView flow;                       // to the next frame
  const PixelList* located = nullptr;  // where the object's own density finds it in the next frame
};

// Follows one region or object: call it once for each frame.
class Predictor {
 public:
  virtual ~Predictor() = default;
  virtual Warp predict(const PixelList& pixels, const Cues& cues) = 0;
};

std::unique_ptr<Predictor> make_predictor(Prediction prediction);

}  // namespace vseg::thirde
