#include <unistd.h>

#include "base/fail.hpp"
#include "commands.hpp"

namespace facesr::cli {
namespace {

/// Becomes `facesr-train`, with the same arguments. Linking libtorch here would slow every start.
Model hand_over(const TrainingJob&, const Arguments& arguments, Console&, const Workers&) {
  const std::filesystem::path trainer =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("facesr-train");
  std::vector<char*> argv;
  for (const std::string& word : arguments.words) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);
  ::execv(trainer.c_str(), argv.data());
  fail(ErrorCode::file,
       "training a network needs {}: install facesr-trainer, or build with libtorch-dev installed",
       trainer.string());
}

}  // namespace
}  // namespace facesr::cli

int main(int argc, char** argv) { return facesr::cli::run(argc, argv, facesr::cli::hand_over); }
