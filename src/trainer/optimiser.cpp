#include "trainer/optimiser.hpp"

#include <cmath>

namespace facesr {
namespace {

constexpr double kMuonMomentum = 0.95;
constexpr double kWeightDecay = 0.02;
constexpr double kAdamRateShare = 0.4;
constexpr double kAdamMomentum = 0.9;
constexpr double kAdamVarianceMemory = 0.99;

/// Pushes every singular value toward 1 with five Newton-Schulz steps.
torch::Tensor orthogonalise(const torch::Tensor& update, torch::Dtype type) {
  torch::Tensor matrix = update.reshape({update.size(0), -1});
  const bool tall = matrix.size(0) > matrix.size(1);
  if (tall) matrix = matrix.t();
  matrix = (matrix / (matrix.norm() + 1e-12)).to(type);
  for (int i = 0; i < 5; ++i) {
    const torch::Tensor gram = matrix.mm(matrix.t());
    matrix = matrix.addmm(gram.addmm(gram, gram, -4.7750, 2.0315), matrix, 3.4445);
  }
  return (tall ? matrix.t() : matrix).reshape(update.sizes()).to(torch::kFloat);
}

}  // namespace

Optimiser::Optimiser(std::vector<TorchNetwork::Parameter> parameters, torch::Dtype type)
    : type_(type) {
  for (TorchNetwork::Parameter& parameter : parameters) {
    const torch::Tensor zeros = torch::zeros_like(parameter.value);
    states_.push_back({std::move(parameter), zeros, zeros.clone()});
  }
}

void Optimiser::step(double rate, std::int64_t count) {
  for (auto& [parameter, momentum, variance] : states_) {
    const torch::Tensor gradient = parameter.value.grad();
    const torch::Tensor value = parameter.value.detach();
    if (parameter.hidden) {
      momentum.lerp_(gradient, 1 - kMuonMomentum);
      value.mul_(1 - rate * kWeightDecay)
          .sub_(orthogonalise(gradient.lerp(momentum, kMuonMomentum), type_), rate);
    } else {
      momentum.lerp_(gradient, 1 - kAdamMomentum);
      variance.lerp_(gradient.square(), 1 - kAdamVarianceMemory);
      const torch::Tensor spread = (variance / (1 - std::pow(kAdamVarianceMemory, count))).sqrt();
      value.addcdiv_(momentum, spread + 1e-8,
                     -rate * kAdamRateShare / (1 - std::pow(kAdamMomentum, count)));
    }
    parameter.value.mutable_grad().reset();
  }
}

void Optimiser::load(const ModelFile& checkpoint) {
  for (const auto& [parameter, momentum, variance] : states_) {
    load_tensor(checkpoint, parameter.name + ".momentum", momentum);
    load_tensor(checkpoint, parameter.name + ".variance", variance);
  }
}

void Optimiser::store(ModelFile& checkpoint) const {
  for (const auto& [parameter, momentum, variance] : states_) {
    put_tensor(checkpoint, parameter.name + ".momentum", momentum, Precision::single);
    put_tensor(checkpoint, parameter.name + ".variance", variance, Precision::single);
  }
}

}  // namespace facesr
