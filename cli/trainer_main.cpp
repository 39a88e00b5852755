#include "base/fail.hpp"
#include "base/files.hpp"
#include "commands.hpp"
#include "net/layers.hpp"
#include "trainer/net_training.hpp"

namespace facesr::cli {
namespace {

std::optional<Model> starting_point(const TrainingJob& job) {
  if (job.resume) return Model::load(checkpoint_of(job));
  if (!job.overwrite && std::filesystem::exists(checkpoint_of(job))) {
    fail(ErrorCode::file,
         "{} holds an unfinished run; use --resume to go on, or --overwrite to start again",
         checkpoint_of(job).string());
  }
  if (job.start_from.empty()) return std::nullopt;
  const bool bundled = job.start_from == "net" || job.start_from == "net-fast";
  return bundled ? Model::bundled(job.start_from) : Model::load(job.start_from);
}

Model train_here(TrainingJob job, Console& console, const Workers& workers) {
  const std::optional<Model> start = starting_point(job);
  if (start) {
    const ModelInfo& info = start->info();
    require(info.method == job.options.method && info.scale == job.options.scale,
            "{}: it is a {}x model for {}", start->name(), info.scale, info.method);
    // A run goes on as it was set up; fine-tuning keeps only the network's shape, and goes gently.
    for (const auto& [name, value] : info.options) {
      if (job.resume || std::ranges::count(Architecture::kShapeOptions, name) > 0)
        job.options.options.emplace(name, value);
    }
    job.options.options.emplace("rate", "0.001");
  }
  const TrainingSet set = read_faces(job, console, workers);
  const auto keep = [&](const ModelFile& checkpoint, const NetTrainingStatus& status) {
    write_file(checkpoint_of(job), checkpoint.serialize(), true);
    console.note(
        fmt::format("step {}, {:.1f} core-minutes: {:+.2f} dB over bicubic on held-out faces",
                    status.steps, status.core_minutes, status.validation_gain));
  };
  const NetTraining training{
      set.faces(), set.info(), set.settings(), job.options.seed, start ? &start->file() : nullptr,
      job.resume,  keep};
  return Model::from_bytes(train_network(training, workers).serialize());
}

}  // namespace
}  // namespace facesr::cli

int main(int argc, char** argv) { return facesr::cli::run(argc, argv, {facesr::cli::train_here}); }
