#pragma once

#include <span>
#include <string_view>

#include "base/random.hpp"
#include "image/filter.hpp"

namespace facesr {

/// How a camera turns a high-resolution picture into a low-resolution one.
struct Degradation {
  enum class Sampling { bicubic, box, aliased, fei };

  Sampling sampling = Sampling::box;
  /// Gaussian sigma in high-resolution pixels at 4x; it grows with the scale.
  float blur = 0;
  /// Gaussian sigma in grey levels.
  float noise = 0;
  /// 0 for no compression.
  int jpeg_quality = 0;

  /// The linear part, blur and sampling, for pictures of size `high`.
  SeparableFilter shrinker(Size high, int scale) const;

  /// Degrades grey or RGB planes whose size the scale divides. The result is not rounded.
  Planes apply(const Planes& high, int scale, Random& random) const;
};

std::span<const std::string_view> degradation_names();

/// The named degradation. For "mixed" it is the middle of the range: a model's best single guess.
Degradation typical_degradation(std::string_view name);

/// The named degradation. For "mixed" it is drawn afresh on each call.
Degradation draw_degradation(std::string_view name, Random& random);

/// Draws the named degradation, applies it and rounds to whole grey levels, as a file would.
Planes degrade_planes(const Planes& high, std::string_view name, int scale, Random& random);

}  // namespace facesr
