#pragma once

#include <chrono>
#include <functional>

#include "base/settings.hpp"
#include "trainer/task.hpp"

namespace facesr {

struct NetTrainingStatus {
  std::int64_t steps = 0;
  double fraction = 0;
  double core_minutes = 0;
  /// As `Task::validate` puts it.
  std::string validation = {};
};

struct NetTraining {
  ModelInfo info;
  Settings settings;
  std::uint64_t seed = 0;
  /// Weights to fine-tune, or a checkpoint to go on from; otherwise training starts afresh.
  const ModelFile* start = nullptr;
  bool resume = false;
  /// Receives a checkpoint, which is also a usable model, at each interval and at the end.
  std::function<void(ModelFile&, const NetTrainingStatus&)> on_checkpoint = {};
  std::chrono::seconds checkpoint_interval{180};
};

/// Trains until the option "minutes" or, if it is set, "steps" runs out. With "steps", the result
/// on a CPU does not depend on the number of threads.
ModelFile train_network(const Task& task, const NetTraining& training, const Workers& workers);

}  // namespace facesr
