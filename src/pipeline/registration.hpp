#pragma once

#include <Eigen/Geometry>
#include <optional>

#include "image/plane.hpp"

namespace facesr {

/// Frames are compared under at least this much blur, since aliasing does not move with them.
inline constexpr float kAliasingSigma = 0.6F;

/// Maps pixel indices in one frame to those in another.
using Motion = Eigen::AffineCompact2f;

/// How far each pixel of an area moves before a `Motion` is applied. Empty planes mean not at all.
struct Flow {
  Plane across;
  Plane down;

  Eigen::Vector2f at(int x, int y) const {
    return across.size() == 0 ? Eigen::Vector2f(0, 0) : Eigen::Vector2f(across(y, x), down(y, x));
  }
};

/// The plane's bicubic interpolant where each pixel of `area` has moved to. NaN outside the plane.
Plane sample_moved(const Plane& plane, const Motion& motion, Rect area, const Flow& flow = {});

/// Finds how one area of a reference frame has moved in other frames, to a small part of a pixel.
class Registrar {
 public:
  Registrar(const Plane& reference, Rect area);

  /// Lucas-Kanade with an affine motion, from `guess` or a better place near it. It allows for a
  /// change in exposure, and discounts pixels that disagree. Nothing if it does not settle on a
  /// plausible motion.
  std::optional<Motion> find(const Plane& frame, const Motion& guess) const;

 private:
  /// The reference at one degree of smoothing.
  struct Level {
    float sigma;
    Eigen::VectorXf values;
    /// How each pixel changes with the six terms of the motion, the gain and the offset.
    Eigen::Matrix<float, Eigen::Dynamic, 8> slopes;
  };

  /// The motion, shifted by whole pixels if the area clearly matches better there.
  Motion search(const Plane& frame, const Motion& guess) const;
  bool refine(const Level& level, const Plane& frame, Motion& motion) const;

  Rect area_;
  Plane pattern_;
  Eigen::Vector2f centre_;
  float radius_;
  std::vector<Level> levels_;
};

}  // namespace facesr
