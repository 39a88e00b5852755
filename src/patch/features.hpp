#pragma once

#include "patch/grid.hpp"

namespace facesr {

/// Zeyde's features: first and second derivatives of the interpolated patch, reduced by PCA.
///
/// Each of those steps is linear, so together they are one matrix, the projection, over a window
/// of low-resolution pixels: the patch and this margin around it.
inline constexpr int kFeatureMargin = 3;

inline int feature_window_area(PatchShape shape) {
  return (shape.side + 2 * kFeatureMargin) * (shape.side + 2 * kFeatureMargin);
}

/// The window of every patch of the grid.
Matrix feature_windows(const Plane& low, const PatchGrid& grid);

/// The four derivative responses, before PCA, to each pixel of a window: a row for each pixel.
Matrix derivative_responses(PatchShape shape, int scale);

/// The projection P, with features = windows * P, that keeps `energy` of the derivatives' energy.
Matrix learn_projection(const MatrixView& windows, PatchShape shape, int scale, double energy);

}  // namespace facesr
