#pragma once

#include <torch/types.h>

#include "net/layers.hpp"

namespace facesr {

/// An `Architecture` that libtorch can differentiate.
class TorchNetwork {
 public:
  struct Parameter {
    std::string name;
    torch::Tensor value;
    /// A weight matrix between two feature maps, as opposed to the head, the tail or a bias.
    bool hidden;
  };

  /// Starts as the identity: every residual path and the tail are zero.
  TorchNetwork(Architecture architecture, torch::Device device);

  /// From a batch of RGB in grey levels to its missing detail, at high resolution.
  /// The features are of `type`; the parameters and the result are always 32-bit.
  torch::Tensor detail(const torch::Tensor& low, torch::Dtype type = torch::kFloat) const;

  std::vector<Parameter>& parameters() { return parameters_; }
  void load(const ModelFile& model);
  void store(ModelFile& model, Precision precision) const;

 private:
  Architecture architecture_;
  std::vector<Parameter> parameters_;  // Each layer's weight, then its bias.
};

void put_tensor(ModelFile& model, const std::string& name, const torch::Tensor& tensor,
                Precision precision);
/// Fills `tensor` from the array of that name, which must have its shape.
void load_tensor(const ModelFile& model, const std::string& name, const torch::Tensor& tensor);

}  // namespace facesr
