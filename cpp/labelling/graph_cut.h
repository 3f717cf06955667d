#pragma once

#include "image/image.h"

namespace vseg {

// The mask, 1 on the object, that agrees best with `log_odds` while paying for its outline.
// `smoothness` is the price in log-odds, at most kLargestSmoothness, of one pixel of outline
// through flat colour; along an edge of the image it is far less.
Image<std::uint8_t> graph_cut(FloatView log_odds, ColourView lab, float smoothness);

// Nearly the same mask. Most of an exact cut's time goes into long paths through undecided areas,
// which a cut at half size settles first.
Image<std::uint8_t> quick_graph_cut(FloatView log_odds, ColourView lab, float smoothness);

inline constexpr float kLargestSmoothness = 500;

}  // namespace vseg
