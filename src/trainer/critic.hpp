#pragma once

#include "trainer/torch_network.hpp"

/// Tells patches of photographs from a network's work. It sees a picture, its finest octave and, if
/// there are any, two stages of a `FeatureNetwork`'s features. Its layers are spectrally normalised
/// (Miyato et al. 2018); without that it teaches noise.
namespace facesr::critic {

/// A picture's sides must be multiples of this.
inline constexpr int kGranule = 8;

std::vector<Layer> layers();

/// A logit for each patch, which is high for a photograph.
torch::Tensor judge(const TorchNetwork& network, const torch::Tensor& pictures,
                    std::span<const torch::Tensor> features);

}  // namespace facesr::critic
