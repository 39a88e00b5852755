#pragma once

#include "sparse/code.hpp"

namespace facesr {

/// The atoms in use by a greedy coder, with a Cholesky factor of their Gram matrix kept current.
class ActiveSet {
 public:
  ActiveSet(const Matrix& gram, int capacity);

  int size() const { return static_cast<int>(atoms_.size()); }
  const std::vector<int>& atoms() const { return atoms_; }

  void clear() { atoms_.clear(); }
  /// False, with nothing changed, if the set is full or already spans the atom.
  bool add(int atom);
  void remove(int slot);

  /// Multiplies the first `size()` values by the inverse of the active atoms' Gram matrix.
  void solve(Eigen::VectorXd& values) const;
  /// The correlation of every atom with the active ones, combined by the first `size()` weights.
  void correlate(const Eigen::VectorXd& weights, Vector& out);

 private:
  void solve_lower(double* values) const;

  const Matrix& gram_;
  std::vector<int> atoms_;
  Matrix gram_rows_;  // The active atoms' rows, side by side in memory.
  Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> lower_;
  Vector narrowed_;
};

}  // namespace facesr
