#include "patch/weights.hpp"

#include <Eigen/Cholesky>

namespace facesr {

Vector sum_to_one_weights(const MatrixView& examples, const Vector& patch,
                          const Vector& penalties) {
  // Woodbury's identity turns (U U' + D)^-1 1 into D^-1 (1 - U (I + U' D^-1 U)^-1 U' D^-1 1).
  const Eigen::MatrixXd differences = (examples.rowwise() - patch).cast<double>();
  const Eigen::VectorXd trust = penalties.transpose().cast<double>().cwiseInverse();
  const Eigen::MatrixXd trusted = trust.asDiagonal() * differences;
  Eigen::MatrixXd system = Eigen::MatrixXd::Identity(patch.size(), patch.size());
  system.triangularView<Eigen::Lower>() += trusted.transpose().lazyProduct(differences);
  const Eigen::VectorXd pull = system.llt().solve(trusted.colwise().sum().transpose());
  const Eigen::VectorXd weights = trust - trusted * pull;
  return (weights / weights.sum()).transpose().cast<float>();
}

Matrix compile_weights(const MatrixView& low, const MatrixView& high, double ridge) {
  // Neighbouring pixels are nearly collinear, so the moments need double precision.
  constexpr Eigen::Index kBlock = 512;
  const Eigen::Index inputs = low.cols();
  Eigen::MatrixXd sums = Eigen::MatrixXd::Zero(inputs + 1, inputs + 1 + high.cols());
  for (Eigen::Index first = 0; first < low.rows(); first += kBlock) {
    const Eigen::Index count = std::min(kBlock, low.rows() - first);
    Eigen::MatrixXd block(count, sums.cols());
    block << low.middleRows(first, count).cast<double>().array() - kPatchOffset,
        Eigen::VectorXd::Ones(count),
        high.middleRows(first, count).cast<double>().array() - kPatchOffset;
    sums.noalias() += block.leftCols(inputs + 1).transpose() * block;
  }
  // Leaving the constant free of the ridge is what makes the weights sum to one.
  sums.diagonal().head(inputs).array() += ridge;
  return sums.leftCols(inputs + 1).ldlt().solve(sums.rightCols(high.cols())).cast<float>();
}

}  // namespace facesr
