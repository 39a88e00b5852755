#pragma once

#include "base/workers.hpp"
#include "trainer/torch_network.hpp"

namespace facesr {

/// Muon (Jordan et al. 2024) on the hidden weights, and Adam on the rest.
class Optimiser {
 public:
  /// One for each parameter; undefined for those that played no part.
  using Gradients = std::vector<torch::Tensor>;

  /// Those from `first_aid` on are an adversary's. If there is one, Adam moves everything, since
  /// Muon would amplify its noise.
  Optimiser(const std::vector<TorchNetwork::Parameter>& parameters, std::size_t first_aid);

  /// Moves against the sum of the `parts`. `rate` is Muon's.
  void step(std::span<const Gradients> parts, double rate, const Workers& workers);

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

  struct Group;

  static void step_by_muon(const Group& group, double rate);
  static void step_by_adam(const Group& group, double rate, double momentum);

  std::vector<State> states_;
  int first_aid_;
  /// The parameters that move together, since a GPU takes as long over one as over many: hidden
  /// weights of one shape, or all the rest.
  std::vector<std::vector<int>> groups_;
};

}  // namespace facesr
