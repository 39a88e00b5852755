#include "trainer/optimiser.hpp"

#include <cmath>

namespace facesr {
namespace {

constexpr double kMuonMomentum = 0.95;
constexpr double kWeightDecay = 0.02;
constexpr double kAdamRateShare = 0.15;
constexpr double kAdamMomentum = 0.9;
constexpr double kAdamVarianceMemory = 0.99;

/// Pushes every singular value toward 1 with five Newton-Schulz steps. They are taken on the small
/// Gram matrix, and applied to the update once.
torch::Tensor orthogonalise(const torch::Tensor& update) {
  using cpu_operations::matrix_product;
  torch::Tensor matrix = update.flatten(1);
  const bool tall = matrix.size(0) > matrix.size(1);
  if (tall) matrix = matrix.t().contiguous();
  torch::Tensor gram = matrix_product(matrix, matrix.t());
  const torch::Tensor square_norm = gram.trace() + 1e-24;
  gram.div_(square_norm);
  torch::Tensor whole;
  for (int i = 0; i < 5; ++i) {
    const torch::Tensor factor = matrix_product(gram, gram).mul_(2.0315).add_(gram, -4.7750);
    factor.diagonal().add_(3.4445);
    whole = i == 0 ? factor / square_norm.sqrt() : matrix_product(factor, whole);
    if (i < 4) gram = matrix_product(matrix_product(factor, gram), factor);
  }
  matrix = matrix_product(whole, matrix);
  return (tall ? matrix.t() : matrix).reshape(update.sizes());
}

}  // namespace

Optimiser::Optimiser(const std::vector<TorchNetwork::Parameter>& parameters) {
  for (const TorchNetwork::Parameter& parameter : parameters) {
    const torch::Tensor zeros = torch::zeros_like(parameter.value);
    states_.push_back({parameter, zeros, zeros.clone(), torch::zeros({1})});
  }
}

void Optimiser::step(int index, const torch::Tensor& gradient, double rate) {
  const auto& [parameter, momentum, variance, count] = states_[index];
  const torch::Tensor value = parameter.value.detach();
  if (parameter.hidden) {
    momentum.mul_(kMuonMomentum).add_(gradient);
    value.mul_(1 - rate * kWeightDecay)
        .sub_(orthogonalise(gradient.add(momentum, kMuonMomentum)), rate);
    return;
  }
  const auto steps = count.add_(1).item<double>();
  momentum.lerp_(gradient, 1 - kAdamMomentum);
  variance.lerp_(gradient.square(), 1 - kAdamVarianceMemory);
  const torch::Tensor spread = (variance / (1 - std::pow(kAdamVarianceMemory, steps))).sqrt();
  value.sub_(momentum / (spread + 1e-8),
             rate * kAdamRateShare / (1 - std::pow(kAdamMomentum, steps)));
}

void Optimiser::load(const ModelFile& checkpoint) {
  for (const auto& [parameter, momentum, variance, count] : states_) {
    load_tensor(checkpoint, parameter.name + ".momentum", momentum);
    if (parameter.hidden) continue;
    load_tensor(checkpoint, parameter.name + ".variance", variance);
    load_tensor(checkpoint, parameter.name + ".count", count);
  }
}

void Optimiser::store(ModelFile& checkpoint) const {
  for (const auto& [parameter, momentum, variance, count] : states_) {
    put_tensor(checkpoint, parameter.name + ".momentum", momentum, Precision::single);
    if (parameter.hidden) continue;
    put_tensor(checkpoint, parameter.name + ".variance", variance, Precision::single);
    put_tensor(checkpoint, parameter.name + ".count", count, Precision::single);
  }
}

}  // namespace facesr
