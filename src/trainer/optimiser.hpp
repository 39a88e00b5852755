#pragma once

#include "trainer/torch_network.hpp"

namespace facesr {

/// Muon (Jordan et al. 2024) on the hidden weights, and Adam on the rest.
class Optimiser {
 public:
  explicit Optimiser(const std::vector<TorchNetwork::Parameter>& parameters);

  /// Moves one parameter, by its index; others may move at the same time. `rate` is Muon's.
  void step(int parameter, const torch::Tensor& gradient, double rate);

  void load(const ModelFile& checkpoint);
  void store(ModelFile& checkpoint) const;

 private:
  struct State {
    TorchNetwork::Parameter parameter;
    torch::Tensor momentum;
    /// Adam's, with the number of steps that it has seen.
    torch::Tensor variance;
    torch::Tensor count;
  };

  std::vector<State> states_;
};

}  // namespace facesr
