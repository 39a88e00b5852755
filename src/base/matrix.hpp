#pragma once

#include <Eigen/Core>
#include <span>
#include <vector>

namespace facesr {

/// Samples, patches and atoms are always rows.
using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using MatrixView = Eigen::Ref<const Matrix>;
using Vector = Eigen::RowVectorXf;

// Eigen is compiled for the oldest CPU we support, so large products go to oneDNN instead.

/// a * b
Matrix product(const MatrixView& a, const MatrixView& b);
/// a * transpose(b): the dot product of each row of `a` with each row of `b`.
Matrix row_products(const MatrixView& a, const MatrixView& b);
/// transpose(a) * b: the dot product of each column of `a` with each column of `b`.
Matrix column_products(const MatrixView& a, const MatrixView& b);

/// The rows of all the parts, in order. Those that have any have the same columns.
Matrix stack(const std::vector<Matrix>& parts);

/// The solution of (gram + ridge * I) * x = moments, for a symmetric `gram`.
Matrix solve_ridge(const Eigen::MatrixXd& gram, const Eigen::MatrixXd& moments, double ridge);

inline int rows_of(const MatrixView& matrix) { return static_cast<int>(matrix.rows()); }
inline int columns_of(const MatrixView& matrix) { return static_cast<int>(matrix.cols()); }

inline std::span<const float> values_of(const Matrix& matrix) {
  return {matrix.data(), static_cast<std::size_t>(matrix.size())};
}

}  // namespace facesr
