#pragma once

#include <chrono>
#include <functional>
#include <span>

#include "base/settings.hpp"
#include "base/workers.hpp"
#include "methods/training_face.hpp"
#include "model/model_file.hpp"

namespace facesr {

struct NetTrainingStatus {
  std::int64_t steps;
  double fraction;
  double core_minutes;
  /// Over bicubic, in dB of luma, on crops of the held-out pictures.
  double validation_gain;
};

struct NetTraining {
  /// Shuffled; the last few are held out for validation.
  std::span<const TrainingFace> pictures;
  ModelInfo info;
  Settings settings;
  std::uint64_t seed = 0;
  /// Weights to fine-tune, or a checkpoint to go on from; otherwise training starts afresh.
  const ModelFile* start = nullptr;
  bool resume = false;
  /// Receives a checkpoint, which is also a usable model, at each interval and at the end.
  std::function<void(const ModelFile&, const NetTrainingStatus&)> on_checkpoint = {};
  std::chrono::seconds checkpoint_interval{180};
};

/// Trains until the option "minutes" or, if it is set, "steps" runs out.
ModelFile train_network(const NetTraining& training, const Workers& workers);

}  // namespace facesr
