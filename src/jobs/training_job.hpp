#pragma once

#include "jobs/batch.hpp"
#include "pipeline/training_set.hpp"

namespace facesr {

struct TrainingJob {
  std::vector<std::filesystem::path> inputs;
  std::filesystem::path output;
  TrainOptions options = {};
  /// 0 for the method's own limit.
  int max_faces = 0;
  bool overwrite = false;
  /// Networks only: a model file or a bundled method to fine-tune.
  std::string start_from = {};
  /// Networks only: go on from the output's checkpoint.
  bool resume = false;
  /// `natural` only: the ResNet-18 whose features it learns to match.
  std::filesystem::path features = {};
};

inline std::filesystem::path checkpoint_of(const TrainingJob& job) {
  return std::filesystem::path(job.output) += ".checkpoint";
}

/// Reads the faces, after checking that the model can be written. The listener hears of each
/// picture that is skipped, with the reason as its "error".
TrainingSet read_training_set(const TrainingJob& job, const Workers& workers,
                              const Listener& listener);

}  // namespace facesr
