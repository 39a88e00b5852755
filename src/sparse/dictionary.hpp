#pragma once

#include <functional>

#include "base/random.hpp"
#include "base/workers.hpp"
#include "sparse/code.hpp"

namespace facesr {

/// From a Gram matrix and a batch of correlations to their codes.
using Coder = std::function<std::vector<Code>(const Matrix& gram, const MatrixView& correlations)>;

Coder pursuit_coder(int sparsity);
/// `rank` is the length of the atoms.
Coder lasso_coder(int rank, float lambda);

std::vector<Code> encode(const Matrix& signals, const Matrix& dictionary, const Coder& coder,
                         const Workers& workers);

/// K-SVD (Aharon et al. 2006) with Rubinstein's one-step atom update. Atoms have unit length.
Matrix learn_by_ksvd(const Matrix& signals, int atoms, int sparsity, int iterations, Random& random,
                     const Workers& workers);

/// Minimises |signals - codes * D|^2 + lambda |codes|_1 over the codes and unit atoms in turn.
Matrix learn_by_lasso(const Matrix& signals, int atoms, float lambda, int iterations,
                      Random& random, const Workers& workers);

/// The dictionary with which the codes best give the targets: Mao's equation 7.
Matrix fit_dictionary(const std::vector<Code>& codes, const Matrix& targets, int atoms);

}  // namespace facesr
