// Matching the key frame itself, which does not drift as a mask that is handed on does.
#pragma once

#include "engine/extent.h"
#include "engine/outline/options.h"

namespace vseg {

class Reference {
 public:
  Reference(const Moment& moment, const Picture& picture, FloatView mask, const Extent& extent,
            const ReferenceOptions& options);

  // The key frame's labels, carried by a direct flow, wherever the two frames look alike.
  Field log_odds(const Picture& picture, const Extent& extent) const;

 private:
  ReferenceOptions options_;
  Window window_;
  Point centre_;
  double radius_;
  Colours lab_;
  Field mask_;
};

}  // namespace vseg
