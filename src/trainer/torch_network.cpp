#include "trainer/torch_network.hpp"

#include <cmath>

namespace facesr {
namespace {

/// Channels ordered (row, column, channel) become 2x2 blocks of pixels.
torch::Tensor unfold(const torch::Tensor& features) {
  const auto size = features.sizes();
  return features.reshape({size[0], size[1], size[2], 2, size[3] / 2})
      .transpose(2, 3)
      .reshape({size[0], 2 * size[1], 2 * size[2], size[3] / 4});
}

torch::Tensor portable_gate(const torch::Tensor& features) {
  const auto halves = features.chunk(2, 3);
  return halves[0] * halves[1] / (halves[1].abs() + 1);
}

/// A GPU convolves in bfloat16. The copy is differentiable.
torch::Tensor as_worked_on(const torch::Tensor& tensor,
                           torch::MemoryFormat format = torch::MemoryFormat::Preserve) {
  return tensor.is_cpu() ? tensor : tensor.to(torch::kBFloat16, false, false, format);
}

}  // namespace

TorchNetwork::TorchNetwork(std::span<const Graph> graphs, torch::Device device,
                           std::span<const Layer> aids) {
  for (const Graph& graph : graphs) {
    for (const Layer& layer : graph.layers()) {
      const bool last = graph.is_result(layer.to);
      add(layer, last || layer.adds(), !last && !graph.is_input(layer.from), device);
    }
  }
  for (const Layer& layer : aids) add(layer, false, false, device);
  take_new_values();
}

void TorchNetwork::add(const Layer& layer, bool zero, bool hidden, torch::Device device) {
  if (layers_.contains(layer.name)) return;
  const double spread = std::sqrt(1.0 / (layer.inputs * layer.kernel * layer.kernel));
  const torch::Tensor weight = torch::randn(layer.weight_shape()) * (zero ? 0 : spread);
  const Entry entry{weight.to(device).requires_grad_(),
                    torch::zeros({layer.outputs}).to(device).requires_grad_()};
  layers_.emplace(layer.name, entry);
  parameters_.push_back({layer.name + ".weight", entry.weight, hidden});
  parameters_.push_back({layer.name + ".bias", entry.bias, false});
}

std::pair<torch::Tensor, torch::Tensor> TorchNetwork::parameters_of(
    const std::string& layer) const {
  const Entry& entry = layers_.at(layer);
  return {entry.weight, entry.bias};
}

std::vector<torch::Tensor> TorchNetwork::run(const Graph& graph,
                                             std::span<const torch::Tensor> inputs,
                                             bool portable) const {
  portable = portable || !device().is_cpu();
  std::vector<torch::Tensor> maps(graph.map_count());
  for (std::size_t i = 0; i < inputs.size(); ++i) maps[graph.inputs()[i]] = as_worked_on(inputs[i]);
  for (const Layer& layer : graph.layers()) {
    const auto& [weight, bias, transforms] = layers_.at(layer.name).working;
    const torch::Tensor result =
        !portable && cpu_operations::can_convolve(layer)
            ? cpu_operations::convolve(layer, maps[layer.from], weight, bias, transforms)
            : torch::conv2d(maps[layer.from].permute({0, 3, 1, 2}), weight, bias, layer.stride,
                            layer.padding())
                  .permute({0, 2, 3, 1});
    torch::Tensor& target = maps[layer.to];
    switch (layer.write) {
      case Layer::Write::replace:
        target = result;
        break;
      case Layer::Write::rectify:
        target = result.relu();
        break;
      case Layer::Write::gate:
        target = portable ? portable_gate(result) : cpu_operations::gate(result);
        break;
      case Layer::Write::add:
        target = target + result;
        break;
      case Layer::Write::unfold_and_add:
        target = target + unfold(result);
        break;
    }
  }
  std::vector<torch::Tensor> outputs;
  for (const int map : graph.outputs()) outputs.push_back(maps[map].to(torch::kFloat));
  return outputs;
}

void TorchNetwork::take_new_values() {
  for (auto& [name, entry] : layers_) {
    entry.working = {as_worked_on(entry.weight, torch::MemoryFormat::ChannelsLast),
                     as_worked_on(entry.bias), c10::make_intrusive<cpu_operations::Transforms>()};
  }
}

void TorchNetwork::load(const ModelFile& model) {
  for (const Parameter& parameter : parameters_) {
    if (model.contains(parameter.name)) load_tensor(model, parameter.name, parameter.value);
  }
  take_new_values();
}

void TorchNetwork::store(ModelFile& model, Precision precision) const {
  for (const Parameter& parameter : parameters_) {
    put_tensor(model, parameter.name, parameter.value, precision);
  }
}

void put_tensor(ModelFile& model, const std::string& name, const torch::Tensor& tensor,
                Precision precision) {
  const torch::Tensor packed = tensor.detach().cpu().contiguous();
  model.put(name, packed.sizes().vec(),
            {packed.data_ptr<float>(), static_cast<std::size_t>(packed.numel())}, precision);
}

void load_tensor(const ModelFile& model, const std::string& name, const torch::Tensor& tensor) {
  std::vector<float> values = model.floats(name, tensor.sizes().vec());
  tensor.detach().copy_(torch::from_blob(values.data(), tensor.sizes()));
}

}  // namespace facesr
