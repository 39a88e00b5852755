#include "sparse/omp.hpp"

#include "sparse/active_set.hpp"

namespace facesr {

std::vector<Code> matching_pursuit(const Matrix& gram, const MatrixView& correlations,
                                   int sparsity) {
  const int atoms = columns_of(gram);
  ActiveSet active(gram, sparsity);
  Eigen::VectorXd weights(sparsity);
  Vector remaining(atoms);
  std::vector<Code> codes(correlations.rows());
  for (int signal = 0; signal < rows_of(correlations); ++signal) {
    const float* initial = correlations.row(signal).data();
    const float* current = initial;
    float negligible = 0;
    active.clear();
    while (true) {
      const int best = simd::index_of_largest_magnitude(current, atoms);
      if (std::abs(current[best]) <= negligible || !active.add(best)) break;
      negligible = 1e-5F * std::abs(initial[active.atoms()[0]]);
      for (int i = 0; i < active.size(); ++i) weights[i] = initial[active.atoms()[i]];
      active.solve(weights);
      if (active.size() == sparsity) break;
      active.correlate(weights, remaining);
      simd::add_scaled(-1, initial, atoms, remaining.data());  // Negated, which the search ignores.
      current = remaining.data();
    }
    codes[signal].reserve(active.size());
    for (int i = 0; i < active.size(); ++i) {
      codes[signal].push_back({active.atoms()[i], static_cast<float>(weights[i])});
    }
  }
  return codes;
}

}  // namespace facesr
