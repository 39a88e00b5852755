#pragma once

#include <map>
#include <span>

#include "trainer/cpu_operations.hpp"

namespace facesr {

/// The parameters of some graphs, which libtorch can differentiate.
class TorchNetwork {
 public:
  struct Parameter {
    std::string name;
    torch::Tensor value;
    /// A weight between two feature maps, as opposed to a bias or one at an input or output.
    bool hidden;
  };

  /// Starts as the identity: every layer that adds or gives a result is zero. The `aids` are
  /// layers of no graph, whose parameters come last.
  TorchNetwork(std::span<const Graph> graphs, torch::Device device,
               std::span<const Layer> aids = {});

  /// Inputs and outputs are on its device, and shaped (picture, row, column, channel). Safe to call
  /// from many threads.
  /// `portable` keeps to libtorch's own operations, as any device but the CPU does.
  std::vector<torch::Tensor> run(const Graph& graph, std::span<const torch::Tensor> inputs,
                                 bool portable = false) const;

  const std::vector<Parameter>& parameters() const { return parameters_; }
  /// The weight and the bias.
  std::pair<torch::Tensor, torch::Tensor> parameters_of(const std::string& layer) const;
  torch::Device device() const { return parameters_[0].value.device(); }
  /// To be called whenever the parameters' values change.
  void take_new_values();

  /// Layers that the model lacks are left as they start, so a network can grow from a smaller one.
  void load(const ModelFile& model);
  void store(ModelFile& model, Precision precision) const;

 private:
  /// A layer's parameters, in the form that the device convolves with.
  struct Working {
    torch::Tensor weight;
    torch::Tensor bias;
    c10::intrusive_ptr<cpu_operations::Transforms> transforms;
  };
  struct Entry {
    torch::Tensor weight;
    torch::Tensor bias;
    Working working = {};
  };

  void add(const Layer& layer, bool zero, bool hidden, torch::Device device);

  std::map<std::string, Entry> layers_;
  std::vector<Parameter> parameters_;
};

void put_tensor(ModelFile& model, const std::string& name, const torch::Tensor& tensor,
                Precision precision);
/// Fills `tensor` from the array of that name, which must have its shape.
void load_tensor(const ModelFile& model, const std::string& name, const torch::Tensor& tensor);

}  // namespace facesr
