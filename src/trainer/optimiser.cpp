#include "trainer/optimiser.hpp"

#include <cmath>

namespace facesr {
namespace {

constexpr double kMuonMomentum = 0.95;
constexpr double kWeightDecay = 0.02;
constexpr double kAdamRateShare = 0.15;
/// An adversary starts from nothing, and chases a moving target.
constexpr double kAidsPace = 3;
constexpr double kAidsMomentum = 0.5;
constexpr double kAdamMomentum = 0.9;
constexpr double kAdamVarianceMemory = 0.99;

/// Pushes every singular value of a stack of updates toward 1 with five Newton-Schulz steps. They
/// are taken on the small Gram matrix, and applied to the update once.
torch::Tensor orthogonalise(const torch::Tensor& updates) {
  using cpu_operations::matrix_product;
  torch::Tensor matrix = updates.flatten(2);
  const bool tall = matrix.size(1) > matrix.size(2);
  if (tall) matrix = matrix.mT().contiguous();
  torch::Tensor gram = matrix_product(matrix, matrix.mT());
  const torch::Tensor square_norm = gram.diagonal(0, 1, 2).sum(1).view({-1, 1, 1}) + 1e-24;
  gram.div_(square_norm);
  torch::Tensor whole;
  for (int i = 0; i < 5; ++i) {
    const torch::Tensor factor = matrix_product(gram, gram).mul_(2.0315).add_(gram, -4.7750);
    factor.diagonal(0, 1, 2).add_(3.4445);
    whole = i == 0 ? factor / square_norm.sqrt() : matrix_product(factor, whole);
    if (i < 4) gram = matrix_product(matrix_product(factor, gram), factor);
  }
  matrix = matrix_product(whole, matrix);
  return (tall ? matrix.mT() : matrix).contiguous().view(updates.sizes());
}

}  // namespace

struct Optimiser::Group {
  std::vector<torch::Tensor> values, gradients, momenta, variances, counts;
};

Optimiser::Optimiser(const std::vector<TorchNetwork::Parameter>& parameters, std::size_t first_aid)
    : first_aid_(static_cast<int>(first_aid)) {
  using Shape = std::vector<std::int64_t>;
  std::map<std::pair<bool, Shape>, std::vector<int>> by_kind;
  for (TorchNetwork::Parameter parameter : parameters) {
    parameter.hidden &= first_aid == parameters.size();
    const auto index = static_cast<int>(states_.size());
    by_kind[{index < first_aid_, parameter.hidden ? parameter.value.sizes().vec() : Shape()}]
        .push_back(index);
    const torch::Tensor zeros = torch::zeros_like(parameter.value);
    states_.push_back({parameter, zeros, zeros.clone(), torch::zeros({1})});
  }
  for (auto& [kind, members] : by_kind) groups_.push_back(std::move(members));
}

void Optimiser::step(std::span<const Gradients> parts, double rate, const Workers& workers) {
  workers.for_each(groups_.size(), [&](int index) {
    Group group;
    for (const int member : groups_[index]) {
      torch::Tensor sum;
      for (const Gradients& part : parts) {
        const torch::Tensor& gradient = part[member];
        if (gradient.defined()) sum = sum.defined() ? sum.add_(gradient) : gradient.contiguous();
      }
      if (!sum.defined()) continue;
      const State& state = states_[member];
      group.values.push_back(state.parameter.value.detach());
      group.gradients.push_back(sum.view(-1).view(sum.sizes()));  // With the values' own strides.
      group.momenta.push_back(state.momentum);
      group.variances.push_back(state.variance);
      group.counts.push_back(state.count);
    }
    if (group.values.empty()) return;
    const int first = groups_[index][0];
    if (states_[first].parameter.hidden) return step_by_muon(group, rate);
    if (first < first_aid_) return step_by_adam(group, rate, kAdamMomentum);
    step_by_adam(group, kAidsPace * rate, kAidsMomentum);
  });
}

void Optimiser::step_by_muon(const Group& group, double rate) {
  at::_foreach_mul_(group.momenta, kMuonMomentum);
  at::_foreach_add_(group.momenta, group.gradients);
  at::_foreach_add_(group.gradients, group.momenta, kMuonMomentum);
  at::_foreach_mul_(group.values, 1 - rate * kWeightDecay);
  at::_foreach_add_(group.values, orthogonalise(torch::stack(group.gradients)).unbind(), -rate);
}

void Optimiser::step_by_adam(const Group& group, double rate, double momentum) {
  at::_foreach_mul_(group.momenta, momentum);
  at::_foreach_add_(group.momenta, group.gradients, 1 - momentum);
  at::_foreach_mul_(group.variances, kAdamVarianceMemory);
  at::_foreach_addcmul_(group.variances, group.gradients, group.gradients, 1 - kAdamVarianceMemory);
  const std::vector<torch::Tensor> spreads = at::_foreach_sqrt(group.variances);
  at::_foreach_add_(spreads, 1e-8);
  std::vector<at::Scalar> rates;
  for (const torch::Tensor& count : group.counts) {
    const double steps = ++*count.data_ptr<float>();
    rates.emplace_back(-rate * kAdamRateShare *
                       std::sqrt(1 - std::pow(kAdamVarianceMemory, steps)) /
                       (1 - std::pow(momentum, steps)));
  }
  at::_foreach_addcdiv_(group.values, group.momenta, spreads, rates);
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
