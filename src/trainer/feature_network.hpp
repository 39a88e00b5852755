#pragma once

#include <torch/types.h>

#include <map>
#include <string_view>

namespace facesr {

/// The first two stages of a trained ResNet-18, whose features tell textures apart as eyes do. The
/// gradients of later ones are mostly noise.
class FeatureNetwork {
 public:
  /// From a safetensors file with torchvision's names.
  explicit FeatureNetwork(std::string_view file);

  /// The features of the stem and of each stage, for pictures as `PictureStack` holds them.
  std::vector<torch::Tensor> operator()(const torch::Tensor& pictures) const;

 private:
  /// With its batch normalisation folded in.
  struct Convolution {
    torch::Tensor weight;
    torch::Tensor bias;
  };

  torch::Tensor convolve(const std::string& name, const torch::Tensor& features, int stride) const;

  std::map<std::string, Convolution> layers_;
  torch::Tensor mean_;
  torch::Tensor spread_;
};

}  // namespace facesr
