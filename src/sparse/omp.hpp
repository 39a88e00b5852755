#pragma once

#include "sparse/code.hpp"

namespace facesr {

/// Batch orthogonal matching pursuit (Rubinstein, Zibulevsky and Elad 2008), for atoms of unit
/// length: a code of at most `sparsity` terms for each row of `correlations`.
std::vector<Code> matching_pursuit(const Matrix& gram, const MatrixView& correlations,
                                   int sparsity);

}  // namespace facesr
