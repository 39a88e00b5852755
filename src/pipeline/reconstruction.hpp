#pragma once

#include <vector>

#include "image/filter.hpp"

namespace facesr {

/// One recorded pixel, placed on the enlarged reference frame.
struct Observation {
  /// In pixel indices of the enlarged picture.
  float x;
  float y;
  float value;
  float weight;
};

/// Recorded pixels, and the camera that recorded them: a Gaussian lens and a square sensor cell.
class Evidence {
 public:
  /// Observations outside a picture of `size` are dropped.
  Evidence(const std::vector<Observation>& observations, Size size, int scale, float blur);

  /// The picture Y that minimises the weighted squared misfit to the observations plus
  /// smoothness * |gradient(Y)|^2, by conjugate gradients from `start`.
  /// `smoothness` has a value for each pixel.
  Plane solve(const Plane& start, const Plane& smoothness, int steps) const;

 private:
  /// Bilinear weights from the pixel at `offset` to its right and below.
  struct Tap {
    int offset;
    Eigen::Array4f shares;
    float value;
    float weight;
  };

  /// The misfit's gradient at `picture`; with `recorded` 0, as if every observation were zero.
  Plane misfit_gradient(const Plane& picture, float recorded) const;

  std::vector<Tap> taps_;
  SeparableFilter camera_;
  SeparableFilter camera_transposed_;
};

}  // namespace facesr
