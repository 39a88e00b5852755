#pragma once

#include "base/matrix.hpp"

namespace facesr {

/// Mao's equations 19 to 21.
enum class Loss { linear, square, exponential };

/// One round of AdaBoost for regression, over the positions of a face.
struct BoostingRound {
  /// Equation 28.
  float error;
  /// Equation 29; not positive once the error reaches 0.5.
  float coefficient;
  /// Equations 30 to 32.
  Vector next_weights;
};

/// `distances` has a row for each face and a column for each position: how far that patch ended
/// from the truth. Losses are scaled within each face, then averaged over the faces.
BoostingRound boost(const Vector& weights, const MatrixView& distances, Loss loss);

}  // namespace facesr
