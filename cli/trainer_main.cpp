#include <array>
#include <bit>

#include "base/fail.hpp"
#include "base/files.hpp"
#include "base/sha256.hpp"
#include "commands.hpp"
#include "trainer/natural_task.hpp"
#include "trainer/net_training.hpp"

namespace facesr::cli {
namespace {

/// What decides a run's examples, besides its description. A checkpoint holds it a byte to a value.
struct Sampling {
  std::uint64_t seed;
  std::int32_t max_faces;
  std::int32_t aligned;
  /// As `Guides::digest`.
  std::uint64_t guides;
};
using SamplingBytes = std::array<std::uint8_t, sizeof(Sampling)>;

/// What `natural` learns from, besides the photos.
struct Guides {
  std::optional<Model> faithful = {};
  std::optional<FeatureNetwork> features = {};
  std::uint64_t digest = 0;
};

Model model_named(const std::string& name) {
  return is_bundled(name) ? Model::bundled(name) : Model::load(name);
}

Guides guides_for(const TrainingJob& job) {
  if (job.options.method != "natural") return {};
  Model faithful = model_named(job.start_from.empty() ? "net" : job.start_from);
  if (faithful.info().method != "net") faithful = Model::bundled("net");
  std::string digests = sha256(faithful.bytes());
  Guides guides{faithful};
  if (!job.features.empty()) {
    naming(job.features.string(), [&] {
      const std::string file = read_file(job.features);
      guides.features.emplace(file);
      digests += sha256(file);
    });
  }
  guides.digest = std::stoull(sha256(digests).substr(0, 16), nullptr, 16);
  return guides;
}

void store_sampling(const TrainingJob& job, const Guides& guides, ModelFile& checkpoint) {
  const auto bytes = std::bit_cast<SamplingBytes>(
      Sampling{job.options.seed, job.max_faces, job.options.aligned, guides.digest});
  checkpoint.put("sampling", {std::ssize(bytes)}, std::vector<float>(bytes.begin(), bytes.end()));
}

/// A run goes on as it was set up. Only the method's options, such as its length, may change.
void restore_job(const ModelFile& checkpoint, const Guides& guides, TrainingJob& job) {
  SamplingBytes bytes;
  std::ranges::transform(
      checkpoint.floats("sampling", {std::ssize(bytes)}), bytes.begin(),
      [](float value) { return static_cast<std::uint8_t>(std::clamp(value, 0.F, 255.F)); });
  const auto [seed, max_faces, aligned, digest] = std::bit_cast<Sampling>(bytes);
  const ModelInfo& info = checkpoint.info();
  TrainOptions& options = job.options;
  require(options.degradation.empty() || options.degradation == info.degradation,
          "this run was started with --degrade {}; to change it, fine-tune with --from",
          info.degradation);
  require(options.seed == 0 || options.seed == seed,
          "this run was started with --seed {}; to change it, fine-tune with --from", seed);
  require(digest == guides.digest, "give the --from and --features that this run was started with");
  job.max_faces = max_faces;
  options.seed = seed;
  options.aligned = aligned != 0;
  options.scale = info.scale;
  options.degradation = info.degradation;
  if (info.frame != find_method(info.method).frame / info.scale * info.scale)
    options.frame = info.frame;
  if (options.options.empty()) options.command = info.command;
  if (options.data.empty()) options.data = info.data;
  if (options.licence.empty()) options.licence = info.licence;
}

std::optional<Model> starting_point(const TrainingJob& job) {
  if (job.resume) return Model::load(checkpoint_of(job));
  if (!job.overwrite && std::filesystem::exists(checkpoint_of(job))) {
    fail(ErrorCode::file,
         "{} holds an unfinished run; use --resume to go on, or --overwrite to start again",
         checkpoint_of(job).string());
  }
  if (!job.start_from.empty()) return model_named(job.start_from);
  return job.options.method == "natural" ? std::optional(Model::bundled("net")) : std::nullopt;
}

Model train_here(TrainingJob job, Console& console, const Workers& workers) {
  const std::optional<Model> start = starting_point(job);
  const Guides guides = guides_for(job);
  if (start) {
    const ModelInfo& info = start->info();
    if (job.resume) {
      require(start->file().format() >= 3,
              "{0} is from an earlier trainer; go on from its weights with --from {0} --overwrite",
              start->name());
      restore_job(start->file(), guides, job);
    }
    const bool akin = info.method == job.options.method ||
                      (info.method == "net" && guides.faithful && !job.resume);
    require(akin && info.scale == job.options.scale, "{}: it is a {}x model for {}", start->name(),
            info.scale, info.method);
    // Fine-tuning keeps only the network's shape, and goes gently.
    for (const auto& [name, value] : info.options) {
      if (job.resume || std::ranges::contains(Restorer::kShapeOptions, name))
        job.options.options.emplace(name, value);
    }
    job.options.options.emplace("rate", "0.001");
  }
  const TrainingSet set = read_faces(job, console, workers);
  const auto keep = [&](ModelFile& checkpoint, const NetTrainingStatus& status) {
    store_sampling(job, guides, checkpoint);
    write_file(checkpoint_of(job), checkpoint.serialize(), true);
    console.note(fmt::format("step {}, {:.1f} core-minutes: {}", status.steps, status.core_minutes,
                             status.validation));
  };
  const std::unique_ptr<const Task> task =
      guides.faithful ? std::make_unique<NaturalTask>(set.faces(), set.info(), set.settings(),
                                                      guides.faithful->file(), guides.features)
                      : std::make_unique<RestorationTask>(set.faces(), set.info(), set.settings());
  const NetTraining training{.info = set.info(),
                             .settings = set.settings(),
                             .seed = job.options.seed,
                             .start = start ? &start->file() : nullptr,
                             .resume = job.resume,
                             .on_checkpoint = keep};
  return Model::from_bytes(train_network(*task, training, workers).serialize());
}

}  // namespace
}  // namespace facesr::cli

int main(int argc, char** argv) { return facesr::cli::run(argc, argv, {facesr::cli::train_here}); }
