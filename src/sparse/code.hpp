#pragma once

#include <vector>

#include "base/matrix.hpp"
#include "base/simd.hpp"

namespace facesr {

struct Term {
  int atom;
  float weight;
};

/// A sparse combination of a dictionary's rows.
///
/// Coders never see a signal x or a dictionary D themselves, only the Gram matrix D D' and the
/// correlations x D', which one matrix product gives for a whole batch.
using Code = std::vector<Term>;

/// Adds `factor` times the combination to `out`.
inline void add_decoded(const Code& code, const Matrix& dictionary, float factor, float* out) {
  for (const auto& [atom, weight] : code) {
    simd::add_scaled(factor * weight, &dictionary(atom, 0), columns_of(dictionary), out);
  }
}

}  // namespace facesr
