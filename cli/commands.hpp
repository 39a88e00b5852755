#pragma once

#include "arguments.hpp"
#include "console.hpp"
#include "jobs/training_job.hpp"

namespace facesr::cli {

/// The optional parts that a program links. They are slow to load, so `facesr` has none: for a job
/// that needs one it becomes `facesr-train` or `facesr-video`, with the same arguments.
struct Parts {
  Model (*train_network)(TrainingJob job, Console& console, const Workers& workers) = nullptr;
  const VideoSupport* video = nullptr;
};

/// The whole program. Returns the exit code.
int run(int argc, char** argv, const Parts& parts);

/// Reads a job's faces, saying which pictures were skipped and why.
TrainingSet read_faces(const TrainingJob& job, Console& console, const Workers& workers);

}  // namespace facesr::cli
