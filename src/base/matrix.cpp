#include "base/matrix.hpp"

#include <Eigen/Cholesky>
#include <oneapi/dnnl/dnnl.hpp>

#include "base/workers.hpp"

namespace facesr {
namespace {

Matrix multiply(const MatrixView& a, bool flip_a, const MatrixView& b, bool flip_b) {
  const Eigen::Index rows = flip_a ? a.cols() : a.rows();
  const Eigen::Index depth = flip_a ? a.rows() : a.cols();
  const Eigen::Index columns = flip_b ? b.rows() : b.cols();
  if (rows * depth * columns == 0) return Matrix::Zero(rows, columns);
  Matrix result(rows, columns);
  const OneThreadScope one_thread;
  const dnnl::status status =
      dnnl::sgemm(flip_a ? 'T' : 'N', flip_b ? 'T' : 'N', rows, columns, depth, 1, a.data(),
                  a.outerStride(), b.data(), b.outerStride(), 0, result.data(), columns);
  dnnl::error::wrap_c_api(static_cast<dnnl_status_t>(status), "a matrix product failed");
  return result;
}

}  // namespace

Matrix product(const MatrixView& a, const MatrixView& b) { return multiply(a, false, b, false); }

Matrix row_products(const MatrixView& a, const MatrixView& b) {
  return multiply(a, false, b, true);
}

Matrix column_products(const MatrixView& a, const MatrixView& b) {
  return multiply(a, true, b, false);
}

Matrix stack(const std::vector<Matrix>& parts) {
  Eigen::Index rows = 0;
  for (const Matrix& matrix : parts) rows += matrix.rows();
  Matrix all(rows, std::ranges::max_element(parts, {}, &Matrix::size)->cols());
  float* out = all.data();
  for (const Matrix& matrix : parts) out = std::copy_n(matrix.data(), matrix.size(), out);
  return all;
}

Matrix solve_ridge(const Eigen::MatrixXd& gram, const Eigen::MatrixXd& moments, double ridge) {
  Eigen::MatrixXd system = gram;
  // Single-precision sums can leave a singular matrix very slightly indefinite.
  system.diagonal().array() = system.diagonal().array() * (1 + 1e-7) + ridge + 1e-12;
  return system.ldlt().solve(moments).cast<float>();
}

}  // namespace facesr
