#include "sparse/anchors.hpp"

#include <algorithm>
#include <numeric>

namespace facesr {

Neighbourhoods::Neighbourhoods(const Matrix& gram, int size) {
  std::vector<int> order(gram.rows());
  std::iota(order.begin(), order.end(), 0);
  for (const auto& row : gram.rowwise()) {
    std::vector<int>& members = members_.emplace_back(std::min(size, rows_of(gram)));
    std::partial_sort_copy(order.begin(), order.end(), members.begin(), members.end(),
                           [&](int a, int b) { return std::abs(row[a]) > std::abs(row[b]); });
  }
}

int Neighbourhoods::anchor_of(const Vector& correlations) {
  return simd::index_of_largest_magnitude(correlations.data(), columns_of(correlations));
}

Neighbourhoods::Regression Neighbourhoods::regression(int anchor, const Matrix& gram,
                                                      float lambda) const {
  const std::vector<int>& members = members_[anchor];
  Eigen::MatrixXd system = gram(members, members).cast<double>();
  system.diagonal().array() += lambda + 1e-6;
  return {&members, system.llt()};
}

Code Neighbourhoods::Regression::operator()(const Vector& correlations) const {
  const Eigen::VectorXd weights = system.solve(correlations(*members).transpose().cast<double>());
  Code code(members->size());
  for (int i = 0; i < std::ssize(code); ++i)
    code[i] = {(*members)[i], static_cast<float>(weights[i])};
  return code;
}

}  // namespace facesr
