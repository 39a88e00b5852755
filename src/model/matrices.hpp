#pragma once

#include "base/matrix.hpp"
#include "model/model_file.hpp"

namespace facesr {

inline void put_matrix(ModelFile& model, const std::string& name, const Matrix& matrix,
                       Precision precision = Precision::half) {
  model.put(name, {matrix.rows(), matrix.cols()}, values_of(matrix), precision);
}

/// The matrix of that name, which must have this shape.
inline Matrix get_matrix(const ModelFile& model, const std::string& name, Eigen::Index rows,
                         Eigen::Index columns) {
  return Matrix::Map(model.floats(name, {rows, columns}).data(), rows, columns);
}

}  // namespace facesr
