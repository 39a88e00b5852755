#include "trainer/feature_network.hpp"

#include <cstring>
#include <nlohmann/json.hpp>

#include "base/fail.hpp"
#include "trainer/device.hpp"

namespace facesr {
namespace {

constexpr int kResNetStages = 2;

[[noreturn]] void refuse_features() {
  fail(ErrorCode::bad_model, "this is not a safetensors file of ResNet-18 in single precision");
}

class Arrays {
 public:
  explicit Arrays(std::string_view file) {
    std::uint64_t length = 0;
    if (file.size() < sizeof length) refuse_features();
    std::memcpy(&length, file.data(), sizeof length);
    file.remove_prefix(sizeof length);
    if (length > file.size()) refuse_features();
    header_ = nlohmann::json::parse(file.substr(0, length));
    data_ = file.substr(length);
  }

  torch::Tensor get(const std::string& name, at::IntArrayRef shape) const {
    const nlohmann::json& entry = header_.at(name);
    const std::size_t first = entry.at("data_offsets").at(0);
    torch::Tensor values = torch::empty(shape);
    if (entry.at("dtype") != "F32" || entry.at("shape") != shape.vec() || first > data_.size() ||
        values.nbytes() > data_.size() - first)
      refuse_features();
    std::memcpy(values.data_ptr(), data_.data() + first, values.nbytes());
    return values.to(training_device());
  }

 private:
  nlohmann::json header_;
  std::string_view data_;
};

}  // namespace

FeatureNetwork::FeatureNetwork(std::string_view file) try
    : mean_(torch::tensor({123.7F, 116.3F, 103.5F}).view({3, 1, 1}).to(training_device())),
      spread_(torch::tensor({58.4F, 57.1F, 57.4F}).view({3, 1, 1}).to(training_device())) {
  const Arrays arrays(file);
  const auto read = [&](const std::string& name, const std::string& norm, int inputs, int outputs,
                        int kernel) {
    const auto of_norm = [&](const char* part) { return arrays.get(norm + part, {outputs}); };
    const torch::Tensor gain = of_norm(".weight") / (of_norm(".running_var") + 1e-5).sqrt();
    const torch::Tensor weight = arrays.get(name + ".weight", {outputs, inputs, kernel, kernel});
    const torch::Tensor folded = as_judged(weight * gain.view({-1, 1, 1, 1}));
    layers_[name] = {folded,
                     (of_norm(".bias") - gain * of_norm(".running_mean")).to(folded.dtype())};
  };
  int inputs = 64;
  read("conv1", "bn1", 3, inputs, 7);
  for (int stage = 1; stage <= kResNetStages; ++stage) {
    const int width = 32 << stage;
    for (int index = 0; index < 2; ++index, inputs = width) {
      const std::string block = fmt::format("layer{}.{}.", stage, index);
      read(block + "conv1", block + "bn1", inputs, width, 3);
      read(block + "conv2", block + "bn2", width, width, 3);
      if (inputs != width) read(block + "downsample.0", block + "downsample.1", inputs, width, 1);
    }
  }
} catch (const nlohmann::json::exception&) {
  refuse_features();
}

torch::Tensor FeatureNetwork::convolve(const std::string& name, const torch::Tensor& features,
                                       int stride) const {
  const auto& [weight, bias] = layers_.at(name);
  return torch::conv2d(features, weight, bias, stride, weight.size(3) / 2);
}

std::vector<torch::Tensor> FeatureNetwork::operator()(const torch::Tensor& pictures) const {
  const torch::Tensor input = as_judged((pictures - mean_) / spread_);
  std::vector features{convolve("conv1", input, 2).relu()};
  torch::Tensor map = torch::max_pool2d(features[0], 3, 2, 1);
  for (int stage = 1; stage <= kResNetStages; ++stage) {
    for (int index = 0; index < 2; ++index) {
      const std::string block = fmt::format("layer{}.{}.", stage, index);
      const bool halves = layers_.contains(block + "downsample.0");
      const torch::Tensor hidden = convolve(block + "conv1", map, halves ? 2 : 1).relu();
      map = (convolve(block + "conv2", hidden, 1) +
             (halves ? convolve(block + "downsample.0", map, 2) : map))
                .relu();
    }
    features.push_back(map);
  }
  return features;
}

}  // namespace facesr
