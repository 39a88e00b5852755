#pragma once

#include "base/matrix.hpp"

namespace facesr {

/// The weights w, summing to one, that minimise |patch - w * examples|^2 + sum(penalties * w^2):
/// Moallem's equations 2 to 4 with a positive penalty on each example. It solves a system the size
/// of the patch, where the paper solves one the size of the training set.
Vector sum_to_one_weights(const MatrixView& examples, const Vector& patch, const Vector& penalties);

/// With every penalty equal to `ridge`, those weights times `high` are an affine function of the
/// patch. Returns it as the matrix M with [patch - offset, 1] * M = w * high - offset, where the
/// offset is `kPatchOffset` in every pixel.
Matrix compile_weights(const MatrixView& low, const MatrixView& high, double ridge);

/// Centring on mid-grey keeps the products small, and so precise.
inline constexpr float kPatchOffset = 128;

}  // namespace facesr
