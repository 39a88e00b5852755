#include "patch/features.hpp"

#include <Eigen/Eigenvalues>

#include "image/resample.hpp"

namespace facesr {

Matrix feature_windows(const Plane& low, const PatchGrid& grid) {
  const Plane padded = crop_replicating(low, grow(whole(size_of(low)), kFeatureMargin));
  const int side = grid.shape().side + 2 * kFeatureMargin;
  Matrix windows(grid.count(), side * side);
  for (int index = 0; index < grid.count(); ++index) {
    const Rect patch = grid.patch(index);
    copy_patch(padded, {patch.x, patch.y, side, side}, &windows(index, 0));
  }
  // Derivatives ignore the mean; without it the products keep more precision.
  windows.colwise() -= Eigen::VectorXf(windows.rowwise().mean());
  return windows;
}

Matrix derivative_responses(PatchShape shape, int scale) {
  const int side = shape.side + 2 * kFeatureMargin;
  const Rect patch = Rect{kFeatureMargin, kFeatureMargin, shape.side, shape.side} * scale;
  Matrix responses(side * side, 4 * patch.width * patch.height);
  for (int pixel = 0; pixel < side * side; ++pixel) {
    Plane impulse = Plane::Zero(side, side);
    impulse(pixel) = 1;
    const Plane smooth = interpolate(impulse, scale);
    float* out = &responses(pixel, 0);
    for (const int across : {1, 0}) {
      const auto moved = [&](int distance) {
        return part(smooth, {patch.x + across * distance, patch.y + (1 - across) * distance,
                             patch.width, patch.height});
      };
      // Timofte's filters, whose taps are one low-resolution pixel apart.
      out = copy_patch(moved(scale - scale / 2) - moved(-scale / 2), whole(size_of(patch)), out);
      out = copy_patch((moved(scale) + moved(-scale)) / 2 - moved(0), whole(size_of(patch)), out);
    }
  }
  return responses;
}

Matrix learn_projection(const MatrixView& windows, PatchShape shape, int scale, double energy) {
  using Eigen::MatrixXd;
  using Solver = Eigen::SelfAdjointEigenSolver<MatrixXd>;
  // With R the responses, windows * sqrt(R R') has the same inner products as windows * R, so its
  // principal components are the same features, at a tenth of the dimension.
  const MatrixXd responses = derivative_responses(shape, scale).cast<double>();
  const Solver metric(responses * responses.transpose());
  const MatrixXd root =
      metric.eigenvectors() * metric.eigenvalues().cwiseMax(0).cwiseSqrt().asDiagonal();
  const Solver components(root.transpose() * column_products(windows, windows).cast<double>() *
                          root);

  const Eigen::VectorXd energies = components.eigenvalues().reverse();
  Eigen::Index kept = 1;
  while (kept < energies.size() && energies.head(kept).sum() < energy * energies.sum()) ++kept;
  return (root * components.eigenvectors().rightCols(kept).rowwise().reverse()).cast<float>();
}

}  // namespace facesr
