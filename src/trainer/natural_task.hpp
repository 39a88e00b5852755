#pragma once

#include "trainer/critic.hpp"
#include "trainer/feature_network.hpp"
#include "trainer/restoration_task.hpp"

namespace facesr {

/// Teaches a `Restorer` a photograph's texture, while its coarse detail and its colour are held to
/// a faithful network's.
class NaturalTask final : public RestorationTask {
 public:
  /// Without `features`, only the critic says what a photograph looks like.
  NaturalTask(std::span<const TrainingFace> pictures, const ModelInfo& info,
              const Settings& settings, const ModelFile& faithful,
              std::optional<FeatureNetwork> features);

  std::vector<Layer> aids() const override { return critic::layers(); }

 private:
  torch::Tensor loss(const TorchNetwork& network, const Route& route, const Examples& examples,
                     double progress, Random& random) const override;
  /// The losses of the pictures' look, and of the critic. Each moves only its own network.
  torch::Tensor contest(const TorchNetwork& network, const torch::Tensor& pictures,
                        const torch::Tensor& truth) const;

  Restorer faithful_design_;
  TorchNetwork faithful_;
  std::optional<FeatureNetwork> features_;
  double adversarial_;
};

}  // namespace facesr
