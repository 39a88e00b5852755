#include "trainer/torch_network.hpp"

#include <array>
#include <cmath>

namespace facesr {
namespace {

/// Channels ordered (row, column, channel) become 2x2 blocks of pixels.
torch::Tensor unfold(const torch::Tensor& features) {
  const auto size = features.sizes();
  return features.permute({0, 2, 3, 1})
      .reshape({size[0], size[2], size[3], 2, size[1] / 2})
      .transpose(2, 3)
      .reshape({size[0], 2 * size[2], 2 * size[3], size[1] / 4})
      .permute({0, 3, 1, 2});
}

}  // namespace

TorchNetwork::TorchNetwork(Architecture architecture, torch::Device device)
    : architecture_(std::move(architecture)) {
  for (const Layer& layer : architecture_.layers) {
    const bool starts_at_zero = layer.to == kOutput || layer.write == Layer::Write::add ||
                                layer.write == Layer::Write::unfold_and_add;
    const double spread = std::sqrt(1.0 / (layer.inputs * layer.kernel * layer.kernel));
    const torch::Tensor weight = torch::randn(layer.weight_shape()) * (starts_at_zero ? 0 : spread);
    parameters_.push_back({layer.name + ".weight", weight.to(device).requires_grad_(),
                           layer.from != kInput && layer.to != kOutput});
    parameters_.push_back(
        {layer.name + ".bias", torch::zeros({layer.outputs}).to(device).requires_grad_(), false});
  }
}

torch::Tensor TorchNetwork::detail(const torch::Tensor& low, torch::Dtype type) const {
  std::array<torch::Tensor, kBufferCount> buffers;
  buffers[kInput] = ((low - Architecture::kMidGrey) / Architecture::kInputUnit)
                        .to(type)
                        .contiguous(torch::MemoryFormat::ChannelsLast);
  auto parameter = parameters_.begin();
  for (const Layer& layer : architecture_.layers) {
    const torch::Tensor weight = parameter++->value.to(type);
    const torch::Tensor bias = parameter++->value.to(type);
    torch::Tensor result =
        torch::conv2d(buffers[layer.from], weight, bias, layer.stride, layer.padding());
    switch (layer.write) {
      case Layer::Write::replace:
        break;
      case Layer::Write::rectify:
        result.relu_();
        break;
      case Layer::Write::gate: {
        const auto halves = result.chunk(2, 1);
        result = halves[0] * halves[1] / (halves[1].abs() + 1);
        break;
      }
      case Layer::Write::add:
        result += buffers[layer.to];
        break;
      case Layer::Write::unfold_and_add:
        result = buffers[layer.to] + unfold(result);
        break;
    }
    buffers[layer.to] = result;
  }
  return torch::pixel_shuffle(buffers[kOutput].to(torch::kFloat).contiguous(),
                              architecture_.scale) *
         Architecture::kDetailUnit;
}

void TorchNetwork::load(const ModelFile& model) {
  for (const Parameter& parameter : parameters_) {
    load_tensor(model, parameter.name, parameter.value);
  }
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
