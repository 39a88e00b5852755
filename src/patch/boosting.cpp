#include "patch/boosting.hpp"

#include <algorithm>
#include <cmath>

namespace facesr {

BoostingRound boost(const Vector& weights, const MatrixView& distances, Loss loss) {
  const Eigen::ArrayXf worst = distances.rowwise().maxCoeff().array().max(1e-12F);
  Eigen::ArrayXXf losses = distances.array().colwise() / worst;
  if (loss == Loss::square) losses = losses.square();
  if (loss == Loss::exponential) losses = 1 - (-losses).exp();
  const Vector mean_loss = losses.colwise().mean();

  const float error = std::clamp(weights.dot(mean_loss), 1e-6F, 1 - 1e-6F);
  const float odds = error / (1 - error);
  const Vector next = weights.array() * Eigen::pow(odds, 1 - mean_loss.array());
  return {error, -std::log(odds) / 2, next / next.sum()};
}

}  // namespace facesr
