#pragma once

#include <Eigen/Cholesky>

#include "sparse/code.hpp"

namespace facesr {

/// Anchored neighbourhoods (Timofte et al. 2013): for each atom, those most correlated with it.
class Neighbourhoods {
 public:
  /// Ridge regression on one neighbourhood (Mao's equation 9), ready to code any signal.
  struct Regression {
    const std::vector<int>* members;
    Eigen::LLT<Eigen::MatrixXd> system;

    Code operator()(const Vector& correlations) const;
  };

  Neighbourhoods(const Matrix& gram, int size);

  /// The atom most correlated with a signal.
  static int anchor_of(const Vector& correlations);

  Regression regression(int anchor, const Matrix& gram, float lambda) const;

 private:
  std::vector<std::vector<int>> members_;
};

}  // namespace facesr
