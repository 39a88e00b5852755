#include "sparse/active_set.hpp"

#include <cmath>

namespace facesr {

ActiveSet::ActiveSet(const Matrix& gram, int capacity)
    : gram_(gram),
      gram_rows_(capacity, gram.cols()),
      lower_(capacity, capacity),
      narrowed_(capacity) {}

void ActiveSet::solve_lower(double* values) const {
  for (int i = 0; i < size(); ++i) {
    const Eigen::Map<const Eigen::RowVectorXd> solved(values, i);
    values[i] = (values[i] - lower_.row(i).head(i).dot(solved)) / lower_(i, i);
  }
}

bool ActiveSet::add(int atom) {
  const int slot = size();
  if (slot == lower_.rows()) return false;
  for (int i = 0; i < slot; ++i) lower_(slot, i) = gram_(atom, atoms_[i]);
  solve_lower(&lower_(slot, 0));
  const double outside_span = gram_(atom, atom) - lower_.row(slot).head(slot).squaredNorm();
  if (!(outside_span > 2e-6 * gram_(atom, atom))) return false;
  lower_(slot, slot) = std::sqrt(outside_span);
  gram_rows_.row(slot) = gram_.row(atom);
  atoms_.push_back(atom);
  return true;
}

void ActiveSet::remove(int slot) {
  atoms_.erase(atoms_.begin() + slot);
  for (int i = slot; i < size(); ++i) {
    gram_rows_.row(i) = gram_rows_.row(i + 1);
    lower_.row(i).head(i + 2) = lower_.row(i + 1).head(i + 2);
  }
  // The rows that moved up stick out past the diagonal; Givens rotations fold them back.
  for (int i = slot; i < size(); ++i) {
    const double length = std::sqrt(lower_.row(i).segment<2>(i).squaredNorm());
    const double cosine = lower_(i, i) / length;
    const double sine = lower_(i, i + 1) / length;
    for (int row = i; row < size(); ++row) {
      const double left = lower_(row, i);
      lower_(row, i) = cosine * left + sine * lower_(row, i + 1);
      lower_(row, i + 1) = cosine * lower_(row, i + 1) - sine * left;
    }
  }
}

void ActiveSet::solve(Eigen::VectorXd& values) const {
  solve_lower(values.data());
  for (int i = size() - 1; i >= 0; --i) {
    values[i] /= lower_(i, i);
    values.head(i) -= values[i] * lower_.row(i).head(i).transpose();
  }
}

void ActiveSet::correlate(const Eigen::VectorXd& weights, Vector& out) {
  narrowed_.head(size()) = weights.head(size()).cast<float>();
  simd::weighted_sum(narrowed_.data(), size(), gram_rows_.data(), columns_of(gram_rows_),
                     out.data());
}

}  // namespace facesr
