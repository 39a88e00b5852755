#pragma once

#include "arguments.hpp"
#include "console.hpp"
#include "jobs/training_job.hpp"

namespace facesr::cli {

/// Trains a network. `facesr` hands this over to `facesr-train`, which alone links libtorch.
using NetworkTrainer = Model (*)(const TrainingJob& job, const Arguments& arguments,
                                 Console& console, const Workers& workers);

/// The whole program. Returns the exit code.
int run(int argc, char** argv, NetworkTrainer train_network);

/// Reads a job's faces, saying which pictures were skipped and why.
TrainingSet read_faces(const TrainingJob& job, Console& console, const Workers& workers);

}  // namespace facesr::cli
