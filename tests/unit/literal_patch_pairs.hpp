#pragma once

#include <Eigen/Cholesky>

#include "image/plane.hpp"

namespace facesr {

/// Moallem's equations 1 to 5 as printed, with a ridge: a system the size of the training set is
/// solved for each patch. The slow twin of `patch-pairs`, sharing none of its code.
inline Plane literal_patch_pairs(const Plane& input, const Planes& lows, const Planes& highs,
                                 int side, int overlap, double ridge) {
  const int scale = width_of(highs[0]) / width_of(input);
  const auto faces = std::ssize(lows);
  Eigen::ArrayXXd sum = Eigen::ArrayXXd::Zero(highs[0].rows(), highs[0].cols());
  Eigen::ArrayXXd count = sum;
  for (int top = 0; top + overlap < height_of(input); top += side - overlap) {
    for (int left = 0; left + overlap < width_of(input); left += side - overlap) {
      const Rect low{std::min(left, width_of(input) - side), std::min(top, height_of(input) - side),
                     side, side};
      Eigen::MatrixXd u(side * side, faces);
      for (int p = 0; p < faces; ++p)
        u.col(p) = (part(input, low) - part(lows[p], low)).reshaped().cast<double>();
      const Eigen::MatrixXd v = u.transpose() * u + ridge * Eigen::MatrixXd::Identity(faces, faces);
      Eigen::VectorXd w = v.llt().solve(Eigen::VectorXd::Ones(faces));
      w /= w.sum();
      for (int p = 0; p < faces; ++p)
        part(sum, low * scale) += w[p] * part(highs[p], low * scale).cast<double>();
      part(count, low * scale) += 1;
    }
  }
  return (sum / count).cast<float>();
}

}  // namespace facesr
