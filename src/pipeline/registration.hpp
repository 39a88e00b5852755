#pragma once

#include <Eigen/Geometry>
#include <optional>

#include "image/plane.hpp"

namespace facesr {

/// Maps pixel indices in one frame to those in another.
using Motion = Eigen::AffineCompact2f;

/// The plane's bicubic interpolant at `motion` of each pixel of `area`. NaN outside the plane.
Plane sample_moved(const Plane& plane, const Motion& motion, Rect area);

/// Finds how one area of a reference frame has moved in other frames, to a small part of a pixel.
class Registrar {
 public:
  Registrar(const Plane& reference, Rect area);

  /// Lucas-Kanade with an affine motion, from `guess`. It allows for a change in exposure, and
  /// discounts pixels that disagree. Nothing if it does not settle on a plausible motion.
  std::optional<Motion> find(const Plane& frame, const Motion& guess) const;

 private:
  /// The reference at one degree of smoothing.
  struct Level {
    float sigma;
    Eigen::VectorXf values;
    /// How each pixel changes with the six terms of the motion, the gain and the offset.
    Eigen::Matrix<float, Eigen::Dynamic, 8> slopes;
  };

  bool refine(const Level& level, const Plane& frame, Motion& motion) const;

  Rect area_;
  Eigen::Vector2f centre_;
  float radius_;
  std::vector<Level> levels_;
};

}  // namespace facesr
