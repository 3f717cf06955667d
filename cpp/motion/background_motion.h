// How the background moves between two frames.
#pragma once

#include <array>
#include <cmath>

#include "image/fast_math.h"

namespace vseg {

// Coordinates from the image's centre, in halves of its longer side.
struct Centred {
  float centre_x = 0, centre_y = 0, scale = 1;

  Centred() = default;
  Centred(int height, int width)
      : centre_x(width / 2.f), centre_y(height / 2.f), scale(2.f / std::max(height, width)) {}
  float x(float column) const { return (column - centre_x) * scale; }
  float y(float row) const { return (row - centre_y) * scale; }
};

// Weights of 1, x, y, x^2, xy and y^2, in centred coordinates.
struct Quadratic {
  std::array<float, 6> terms{};

  float operator()(float x, float y) const {
    return terms[0] + y * (terms[2] + y * terms[5]) + x * (terms[1] + y * terms[4] + x * terms[3]);
  }
};

// Displacement in pixels. It covers any plane under a small motion, and any scene under rotation.
struct SurfaceMotion {
  Quadratic dx, dy;

  // Small motions add.
  void operator+=(const SurfaceMotion& other) {
    for (int i = 0; i < 6; ++i) dx.terms[i] += other.dx.terms[i], dy.terms[i] += other.dy.terms[i];
  }
};

// A rigid scene's points off the main surface move along the lines through one epipole. This is
// the two-frame rank test of Zhao (2019, chapter 7), for a perspective camera.
struct Parallax {
  std::array<float, 3> epipole{1, 0, 0};  // homogeneous, in centred coordinates
  Quadratic misfit;                       // of the main surface, across those lines
  float softening = 1;                    // keeps directions finite at the epipole
  bool certain = false;                   // as it is for a camera that moves forward
  float least = 0, most = 0;              // pixels along the lines that static points span

  struct Split {
    float along, across;
  };

  // Splits what remains of a point's backward flow after the main surface's motion.
  Split split(float x, float y, float rest_x, float rest_y) const {
    const float line_x = epipole[0] - epipole[2] * x, line_y = epipole[1] - epipole[2] * y;
    const float scale = 1 / std::sqrt(square(line_x) + square(line_y) + square(softening));
    return {scale * (line_x * rest_x + line_y * rest_y),
            scale * (line_x * rest_y - line_y * rest_x - misfit(x, y))};
  }
};

struct BackgroundMotion {
  Centred frame;
  SurfaceMotion forward, backward;
  Parallax parallax;
  float speed = 0;  // mean pixels per frame of the main surface
};

}  // namespace vseg
