#pragma once

#include "trainer/footage.hpp"
#include "trainer/restoration_task.hpp"

namespace facesr {

/// Teaches a `FusingNetwork`, on footage that is registered just as real frames will be.
class FusionTask final : public RestorationTask {
 public:
  FusionTask(std::span<const TrainingFace> pictures, const ModelInfo& info,
             const Settings& settings, VideoCodec codec);

  std::vector<Graph> graphs() const override;

  /// What `FusingNetwork` makes of cues shaped (example, frame, row, column, cue).
  static torch::Tensor evidence(const TorchNetwork& network, int level, const torch::Tensor& cues);

 private:
  Examples make_examples(const Sheet& sheet, Random& random) const override;
  std::vector<torch::Tensor> restore(const TorchNetwork& network, const Route& route,
                                     const Examples& examples) const override;

  VideoCodec codec_;
};

}  // namespace facesr
