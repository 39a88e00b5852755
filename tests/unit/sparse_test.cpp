#include "fixtures.hpp"
#include "sparse/anchors.hpp"
#include "sparse/dictionary.hpp"
#include "sparse/lasso.hpp"
#include "sparse/omp.hpp"

namespace facesr {
namespace {

Matrix unit_atoms(int count, int length, Random& random) {
  return random_matrix(count, length, random).rowwise().normalized();
}

Vector dense(const Code& code, int atoms) {
  Vector weights = Vector::Zero(atoms);
  for (const auto& [atom, weight] : code) weights[atom] += weight;
  return weights;
}

Matrix sparse_weights(int signals, int atoms, int terms, Random& random) {
  Matrix weights = Matrix::Zero(signals, atoms);
  for (auto row : weights.rowwise()) {
    const std::vector<int> order = random.permutation(atoms);
    for (int i = 0; i < terms; ++i)
      row[order[i]] = random.uniform(0.5F, 1.5F) * (random.chance(0.5F) ? 1.F : -1.F);
  }
  return weights;
}

int atoms_recovered(const Matrix& planted, const Matrix& learned) {
  return static_cast<int>(
      (row_products(planted, learned).cwiseAbs().rowwise().maxCoeff().array() > 0.98F).count());
}

}  // namespace

TEST(MatchingPursuit, RecoversSparseSignalsAndStopsWhenTheyAreExplained) {
  Random random(1);
  const Matrix atoms = unit_atoms(200, 128, random);
  const Matrix weights = sparse_weights(30, 200, 3, random);
  const auto codes =
      matching_pursuit(row_products(atoms, atoms), row_products(weights * atoms, atoms), 8);
  for (int i = 0; i < 30; ++i) {
    EXPECT_EQ(codes[i].size(), 3);
    EXPECT_LT((dense(codes[i], 200) - weights.row(i)).norm(), 1e-4);
  }
}

TEST(MatchingPursuit, EachStepTakesTheBestAtomAndLeavesAnOrthogonalResidual) {
  Random random(2);
  const Matrix atoms = unit_atoms(100, 20, random);
  const Vector signal = random_matrix(1, 20, random);
  Vector residual = signal;
  for (int sparsity = 1; sparsity <= 10; ++sparsity) {
    Eigen::Index best = 0;
    row_products(residual, atoms).row(0).cwiseAbs().maxCoeff(&best);
    const Code code =
        matching_pursuit(row_products(atoms, atoms), row_products(signal, atoms), sparsity)[0];
    EXPECT_EQ(code.back().atom, best);
    residual = signal - dense(code, 100) * atoms;
    for (const Term& term : code) EXPECT_NEAR(residual.dot(atoms.row(term.atom)), 0, 1e-4);
  }
}

TEST(Lasso, MeetsTheOptimalityConditionsAllAlongThePath) {
  Random random(3);
  for (int trial = 0; trial < 20; ++trial) {
    // Correlated atoms, one of them repeated, make atoms leave the path and tie.
    Matrix atoms = (random_matrix(120, 24, random).array() + 0.7F).matrix().rowwise().normalized();
    atoms.row(1) = atoms.row(0);
    const Matrix gram = row_products(atoms, atoms);
    const Vector signal =
        random_matrix(1, 24, random) + static_cast<float>(trial % 2) * 5 * atoms.row(0);
    LassoPath path(gram, 24);
    path.start(row_products(signal, atoms));
    for (const float lambda : {100.F, 2.F, 0.3F, 0.01F, 1e-4F}) {
      const Vector weights = dense(path.descend_to(lambda), 120);
      const Vector slopes = 2 * row_products(signal - weights * atoms, atoms);
      for (int atom = 0; atom < 120; ++atom) {
        EXPECT_LE(std::abs(slopes[atom]), lambda + 3e-5);
        if (std::abs(weights[atom]) > 1e-5) {
          EXPECT_NEAR(slopes[atom], std::copysign(lambda, weights[atom]), 3e-5);
        }
      }
    }
  }
}

TEST(Neighbourhoods, RegressionIsTheRidgeOptimumOnTheNearestAtoms) {
  Random random(4);
  const Matrix atoms = unit_atoms(60, 12, random);
  const Matrix gram = row_products(atoms, atoms);
  const Vector signal = -3 * atoms.row(17) + 0.1F * random_matrix(1, 12, random);
  const Vector correlations = row_products(signal, atoms);
  ASSERT_EQ(Neighbourhoods::anchor_of(correlations), 17);
  const Code code = Neighbourhoods(gram, 8).regression(17, gram, 0.1F)(correlations);
  const Vector residual = signal - dense(code, 60) * atoms;
  for (const auto& [atom, weight] : code) {
    EXPECT_NEAR(residual.dot(atoms.row(atom)), 0.1 * weight, 1e-4);
    EXPECT_LT((gram.row(17).array().abs() > std::abs(gram(17, atom))).count(), 8);
  }
}

TEST(DictionaryLearning, RecoversAPlantedDictionary) {
  Random random(5);
  const Matrix planted = unit_atoms(50, 20, random);
  const Matrix signals = sparse_weights(2000, 50, 3, random) * planted;
  EXPECT_GE(atoms_recovered(planted, learn_by_ksvd(signals, 50, 3, 50, random, Workers(2))), 45);
  EXPECT_GE(atoms_recovered(planted, learn_by_lasso(signals, 60, 0.6F, 50, random, Workers(2))),
            45);
}

TEST(DictionaryLearning, LeastSquaresFindsTheCoupledDictionary) {
  Random random(6);
  const Matrix high = random_matrix(30, 16, random);
  const Matrix weights = sparse_weights(600, 30, 3, random);
  const std::vector<Code> codes = matching_pursuit(Matrix::Identity(30, 30), weights, 3);
  EXPECT_TRUE(fit_dictionary(codes, weights * high, 30).isApprox(high, 5e-3F));
}

}  // namespace facesr
