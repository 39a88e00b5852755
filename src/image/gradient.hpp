#pragma once

#include <utility>

#include "image/plane.hpp"

/// Tools for finding the picture that minimises a quadratic cost.
namespace facesr {

/// Forward differences, zero in the last column and row.
struct Gradient {
  Plane across;
  Plane down;

  static Gradient of(const Plane& plane) {
    Gradient gradient{Plane::Zero(plane.rows(), plane.cols()),
                      Plane::Zero(plane.rows(), plane.cols())};
    const auto width = plane.cols() - 1, height = plane.rows() - 1;
    gradient.across.leftCols(width) = plane.rightCols(width) - plane.leftCols(width);
    gradient.down.topRows(height) = plane.bottomRows(height) - plane.topRows(height);
    return gradient;
  }

  Plane adjoint() const {
    Plane result = Plane::Zero(across.rows(), across.cols());
    const auto width = across.cols() - 1, height = across.rows() - 1;
    result.rightCols(width) += across.leftCols(width);
    result.leftCols(width) -= across.leftCols(width);
    result.bottomRows(height) += down.topRows(height);
    result.topRows(height) -= down.topRows(height);
    return result;
  }
};

/// Approaches the X with times(X) = target, for a symmetric positive definite `times`.
template <class Operator>
Plane conjugate_gradients(const Operator& times, const Plane& target, int steps) {
  Plane solution = Plane::Zero(target.rows(), target.cols());
  Plane residual = target;
  Plane direction = target;
  float energy = residual.square().sum();
  for (int step = 0; step < steps && energy > 1e-8F; ++step) {
    const Plane curved = times(direction);
    const float length = energy / (direction * curved).sum();
    solution += length * direction;
    residual -= length * curved;
    const float previous = std::exchange(energy, residual.square().sum());
    direction = residual + energy / previous * direction;
  }
  return solution;
}

}  // namespace facesr
