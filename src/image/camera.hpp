#pragma once

#include "image/filter.hpp"

namespace facesr {

/// The linear model of how a small picture is made of a large one: a Gaussian lens, then sampling.
struct Camera {
  enum class Sampling { bicubic, box, aliased, fei };

  Sampling sampling = Sampling::box;
  /// The lens's sigma in high-resolution pixels at 4x; it grows with the scale.
  float blur = 0;
  /// The sigma of the white noise that it adds, in grey levels.
  float noise = 0;

  /// What it records of a picture of size `high`.
  SeparableFilter shrinker(Size high, int scale) const;
  /// What a square sensor cell would record if centred on each pixel of such a picture, to be read
  /// between pixels by bilinear interpolation. The scale must be even.
  SeparableFilter response(Size high, int scale) const;
};

}  // namespace facesr
