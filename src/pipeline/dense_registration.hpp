#pragma once

#include "image/filter.hpp"
#include "pipeline/registration.hpp"

namespace facesr {

/// Finds what an affine motion leaves over as a face turns, talks and moves against its background.
class DenseRegistrar {
 public:
  /// `spread` is how much two frames differ by noise alone, in grey levels.
  DenseRegistrar(const Plane& reference, Rect window, float spread);

  /// Lucas-Kanade around each pixel of the window, held near `motion` wherever the picture has too
  /// little detail to tell. The frame is brighter than the reference by `offset`.
  Flow find(const Plane& frame, const Motion& motion, float offset) const;

 private:
  /// The window at one degree of smoothing.
  struct Level {
    float sigma;
    Plane values;
    Plane across;
    Plane down;
    SeparableFilter neighbourhood;
    /// What it costs to leave the affine motion, in squared grey levels for each squared pixel.
    float stiffness;
  };

  void refine(const Level& level, const Plane& errors, Flow& flow) const;

  Rect window_;
  float spread_;
  std::vector<Level> levels_;
};

}  // namespace facesr
