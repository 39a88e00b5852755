#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "base/random.hpp"
#include "image/camera.hpp"

namespace facesr {

/// One way of turning a sharp picture into a smaller, damaged one, as a list of stages.
struct Degradation {
  /// A picture on its way through the stages.
  struct Shot {
    Planes planes;
    /// The size that it must end at.
    Size size;
    Random& random;
  };
  using Stage = std::function<void(Shot&)>;

  int scale = 4;
  /// What the stages would do to a picture if they did no damage. It shrinks alpha.
  Camera camera = {};
  std::vector<Stage> stages = {};
  /// Whether the stages only shrink, so that the result is a sharp picture in its own right.
  bool clean = false;

  /// Degrades grey or RGB planes whose size the scale divides. The result is not rounded.
  Planes apply(Planes high, Random& random) const;
};

std::span<const std::string_view> degradation_names();

/// The named degradation's camera. For one that varies it is a model's best single guess.
/// Throws, listing the names, if there is no such degradation.
Camera typical_camera(std::string_view name);

/// The named degradation, for a result of size `low`. "mixed" and "wild" differ on each call.
Degradation draw_degradation(std::string_view name, Size low, int scale, Random& random);

/// Draws the named degradation, applies it and rounds to whole grey levels, as a file would.
Planes degrade_planes(const Planes& high, std::string_view name, int scale, Random& random);

}  // namespace facesr
