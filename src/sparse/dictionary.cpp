#include "sparse/dictionary.hpp"

#include "sparse/lasso.hpp"
#include "sparse/omp.hpp"

namespace facesr {
namespace {

struct Use {
  int signal;
  float weight;
};

/// The signal's direction, or a random one if it has none.
Vector direction_of(const Vector& signal, Random& random) {
  if (signal.norm() > 1e-12F) return signal.normalized();
  return Vector::NullaryExpr(signal.size(), [&] { return random.normal(); }).normalized();
}

/// Fits one atom to what its users leave unexplained without it, and updates their residuals.
void update_atom(Eigen::Ref<Vector> atom, const std::vector<Use>& uses, Matrix& residuals,
                 bool refit_weights) {
  const int length = columns_of(residuals);
  Vector sum = Vector::Zero(length);
  for (const auto& [signal, weight] : uses) {
    simd::add_scaled(weight, atom.data(), length, &residuals(signal, 0));
    simd::add_scaled(weight, &residuals(signal, 0), length, sum.data());
  }
  if (sum.norm() > 0) atom = sum.normalized();
  for (const auto& [signal, weight] : uses) {
    simd::add_scaled(refit_weights ? -residuals.row(signal).dot(atom) : -weight, atom.data(),
                     length, &residuals(signal, 0));
  }
}

/// Moves atoms that are barely used, or that repeat another, to the worst-explained signals.
void replace_idle_atoms(Matrix& dictionary, const std::vector<std::vector<Use>>& uses,
                        const Matrix& signals, const Matrix& residuals, Random& random) {
  const Matrix gram = row_products(dictionary, dictionary);
  Eigen::VectorXf errors = residuals.rowwise().squaredNorm();
  for (int atom = 0; atom < rows_of(dictionary); ++atom) {
    const bool repeats = (gram.row(atom).head(atom).array().abs() > 0.99F).any();
    if (!repeats && uses[atom].size() >= 4) continue;
    Eigen::Index worst = 0;
    errors.maxCoeff(&worst);
    errors[worst] = 0;
    dictionary.row(atom) = direction_of(signals.row(worst), random);
  }
}

Matrix alternate(const Matrix& signals, int atoms, const Coder& coder, bool refit_weights,
                 int iterations, Random& random, const Workers& workers) {
  Matrix dictionary(atoms, signals.cols());
  for (auto atom : dictionary.rowwise()) {
    atom = direction_of(signals.row(random.below(signals.rows())), random);
  }
  for (int iteration = 0; iteration < iterations; ++iteration) {
    workers.report("learning the dictionary", static_cast<double>(iteration) / iterations);
    const std::vector<Code> codes = encode(signals, dictionary, coder, workers);
    Matrix residuals = signals;
    std::vector<std::vector<Use>> uses(atoms);
    for (int signal = 0; signal < rows_of(signals); ++signal) {
      add_decoded(codes[signal], dictionary, -1, &residuals(signal, 0));
      for (const auto& [atom, weight] : codes[signal]) uses[atom].push_back({signal, weight});
    }
    for (int atom = 0; atom < atoms; ++atom) {
      update_atom(dictionary.row(atom), uses[atom], residuals, refit_weights);
    }
    if (iteration + 2 < iterations)
      replace_idle_atoms(dictionary, uses, signals, residuals, random);
  }
  workers.report("learning the dictionary", 1);
  return dictionary;
}

}  // namespace

Coder pursuit_coder(int sparsity) {
  return [=](const Matrix& gram, const MatrixView& correlations) {
    return matching_pursuit(gram, correlations, sparsity);
  };
}

Coder lasso_coder(int rank, float lambda) {
  return [=](const Matrix& gram, const MatrixView& correlations) {
    return lasso(gram, correlations, rank, lambda);
  };
}

std::vector<Code> encode(const Matrix& signals, const Matrix& dictionary, const Coder& coder,
                         const Workers& workers) {
  constexpr int kBatch = 256;
  const Matrix gram = row_products(dictionary, dictionary);
  std::vector<Code> codes(signals.rows());
  workers.for_each((codes.size() + kBatch - 1) / kBatch, [&](int batch) {
    const int first = batch * kBatch;
    const auto rows = signals.middleRows(first, std::min(kBatch, rows_of(signals) - first));
    std::ranges::move(coder(gram, row_products(rows, dictionary)), codes.begin() + first);
  });
  return codes;
}

Matrix learn_by_ksvd(const Matrix& signals, int atoms, int sparsity, int iterations, Random& random,
                     const Workers& workers) {
  return alternate(signals, atoms, pursuit_coder(sparsity), /*refit_weights=*/true, iterations,
                   random, workers);
}

Matrix learn_by_lasso(const Matrix& signals, int atoms, float lambda, int iterations,
                      Random& random, const Workers& workers) {
  return alternate(signals, atoms, lasso_coder(columns_of(signals), lambda),
                   /*refit_weights=*/false, iterations, random, workers);
}

Matrix fit_dictionary(const std::vector<Code>& codes, const Matrix& targets, int atoms) {
  Eigen::MatrixXd gram = Eigen::MatrixXd::Zero(atoms, atoms);
  Matrix moments = Matrix::Zero(atoms, targets.cols());
  for (int signal = 0; signal < rows_of(targets); ++signal) {
    for (const auto& [atom, weight] : codes[signal]) {
      simd::add_scaled(weight, &targets(signal, 0), columns_of(targets), &moments(atom, 0));
      for (const Term& other : codes[signal]) gram(other.atom, atom) += weight * other.weight;
    }
  }
  // The small ridge keeps atoms that were hardly used from taking on wild values.
  return solve_ridge(gram, moments.cast<double>(), 1e-3 * gram.diagonal().mean());
}

}  // namespace facesr
