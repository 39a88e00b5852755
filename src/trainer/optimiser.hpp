#pragma once

#include "trainer/torch_network.hpp"

namespace facesr {

/// Muon (Jordan et al. 2024) on the hidden weights, and Adam on the rest.
class Optimiser {
 public:
  /// Muon's matrix products are done in `type`.
  Optimiser(std::vector<TorchNetwork::Parameter> parameters, torch::Dtype type);

  /// Applies and clears the gradients. `rate` is Muon's; `count` numbers the steps from 1.
  void step(double rate, std::int64_t count);

  void load(const ModelFile& checkpoint);
  void store(ModelFile& checkpoint) const;

 private:
  struct State {
    TorchNetwork::Parameter parameter;
    torch::Tensor momentum;
    torch::Tensor variance;
  };

  std::vector<State> states_;
  torch::Dtype type_;
};

}  // namespace facesr
