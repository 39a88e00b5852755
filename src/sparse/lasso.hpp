#pragma once

#include "sparse/active_set.hpp"

namespace facesr {

/// Minimises |x - code * D|^2 + lambda |code|_1 exactly, by following the solution as lambda falls
/// (Osborne, Presnell and Turlach 2000). One pass therefore solves for several lambdas.
class LassoPath {
 public:
  /// `rank` bounds the number of terms: the length of the atoms will do.
  LassoPath(const Matrix& gram, int rank);

  /// Starts on a new signal, at infinite lambda.
  void start(const Vector& correlations);
  /// The solution at `lambda`, which must not exceed the one before.
  Code descend_to(float lambda);

 private:
  void step_toward(float goal);

  ActiveSet active_;
  /// The correlation of each atom with the residual. For the active atoms its size is `level_`.
  Vector correlations_;
  float level_ = 0;
  Eigen::VectorXd weights_;
  Eigen::VectorXd direction_;
  Vector slopes_;
  Vector may_enter_;
  Vector urgency_;
  int steps_left_ = 0;
};

/// The solution at one lambda for each row of `correlations`.
std::vector<Code> lasso(const Matrix& gram, const MatrixView& correlations, int rank, float lambda);

}  // namespace facesr
