#include "trainer/critic.hpp"

#include "net/pixels.hpp"
#include "trainer/device.hpp"

namespace facesr::critic {
namespace {

using torch::Tensor;

/// The weights over their largest singular value, which a few power iterations find well enough.
Tensor normalised(const Tensor& weight) {
  const Tensor matrix = weight.flatten(1), fixed = matrix.detach();
  Tensor left = torch::ones({matrix.size(0), 1}, matrix.options()), right;
  for (int i = 0; i < 4; ++i) {
    right = fixed.t().mm(left);
    right /= right.norm();
    left = fixed.mm(right);
    left /= left.norm();
  }
  return weight / (matrix * left * right.t()).sum();
}

}  // namespace

std::vector<Layer> layers() {
  const auto layer = [](const char* name, int inputs, int outputs, int kernel) {
    return Layer{.name = std::string("critic.") + name,
                 .inputs = inputs,
                 .outputs = outputs,
                 .kernel = kernel};
  };
  return {layer("down2", 6, 32, 4),  layer("down4", 32, 64, 4),      layer("features4", 64, 64, 1),
          layer("down8", 64, 96, 4), layer("features8", 128, 96, 1), layer("hidden", 96, 96, 3),
          layer("tail", 96, 1, 3)};
}

Tensor judge(const TorchNetwork& network, const Tensor& pictures,
             std::span<const Tensor> features) {
  const auto convolve = [&](const std::string& name, const Tensor& map) {
    const auto [weight, bias] = network.parameters_of("critic." + name);
    const std::int64_t kernel = weight.size(3);
    return torch::conv2d(map, as_judged(normalised(weight)), bias.to(map.dtype()),
                         kernel == 4 ? 2 : 1, (kernel - 1) / 2);
  };
  const auto leak = [](const Tensor& map) { return torch::leaky_relu(map, 0.2); };
  const Tensor finest = pictures - torch::avg_pool2d(pictures, 3, 1, 1, false, false);
  Tensor map = as_judged(torch::cat({(pictures - kMidGrey) / kInputUnit, finest / 8}, 1));
  map = convolve("down4", leak(convolve("down2", map)));
  if (!features.empty()) map = map + convolve("features4", features[1]);
  map = convolve("down8", leak(map));
  if (!features.empty()) map = map + convolve("features8", features[2]);
  return convolve("tail", leak(convolve("hidden", leak(map)))).to(torch::kFloat);
}

}  // namespace facesr::critic
