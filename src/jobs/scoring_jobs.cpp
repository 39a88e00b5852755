#include "jobs/scoring_jobs.hpp"

#include <fmt/ranges.h>

#include <mutex>

#include "base/fail.hpp"
#include "base/files.hpp"
#include "image/degradation.hpp"
#include "image/resample.hpp"
#include "jobs/picture_jobs.hpp"

namespace facesr {
namespace fs = std::filesystem;
namespace {

constexpr Size kMeanFace{96, 96};

/// For each of `inputs`, the picture under `folder` with the same stem; empty if there is none.
/// Those left over in `folder` are reported as failures.
std::vector<fs::path> partners_of(const std::vector<Input>& inputs, const fs::path& folder,
                                  const Listener& listener) {
  std::multimap<fs::path, fs::path> candidates;
  const FoundInputs others = find_inputs({folder});
  std::ranges::for_each(others.passed_over, listener);
  for (const Input& other : others.inputs) candidates.emplace(stem_at(other, 0), other.path);
  const std::vector<fs::path> stems = distinct_stems(inputs);
  std::vector<fs::path> partners;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    auto [match, end] = candidates.equal_range(stems[i]);
    if (std::distance(match, end) != 1) {  // Then only the very same name will do.
      std::tie(match, end) = candidates.equal_range(stem_at(inputs[i], 0));
      match = std::find_if(match, end, [&](auto& entry) {
        return entry.second.filename() == inputs[i].path.filename();
      });
    }
    partners.push_back(match == end ? fs::path() : candidates.extract(match).mapped());
  }
  for (const auto& [stem, path] : candidates)
    listener({path, Record::Status::failed, "it has no partner among the true pictures"});
  return partners;
}

Image read_partner(const fs::path& partner, const fs::path& folder) {
  if (partner.empty()) fail(ErrorCode::file, "it has no partner in {}", folder.string());
  return naming(partner.string(), [&] { return read_picture(partner); });
}

std::vector<std::string> degradations_for(const EvaluationJob& job, bool ready_made) {
  for (const std::string& name : job.degradations) typical_camera(name);
  if (!job.degradations.empty()) return job.degradations;
  std::vector<std::string> names;
  for (const std::string_view name : degradation_names()) {
    if (ready_made && fs::is_directory(job.folder / name)) names.emplace_back(name);
  }
  for (const UpscalerOptions& method : job.methods) {
    if (names.empty() && method.model) names.push_back(method.model->info().degradation);
  }
  if (names.empty()) names.emplace_back("bicubic");
  return names;
}

/// A method's name, and its model's file too if that is needed to tell it from another.
std::string label_of(const Engine& engine, const std::vector<Engine>& all) {
  const UpscalerOptions& options = engine.options();
  const auto same = std::ranges::count(all, options.method,
                                       [](const Engine& other) { return other.options().method; });
  if (same == 1 || !options.model) return options.method;
  return fmt::format("{} ({})", options.method, fs::path(options.model->name()).stem().string());
}

/// What a report must not replace.
std::vector<fs::path> files_besides_truths(const EvaluationJob& job, bool ready_made) {
  std::vector<fs::path> files;
  for (const UpscalerOptions& method : job.methods) {
    if (method.model) files.emplace_back(method.model->name());
  }
  if (ready_made && fs::exists(job.report)) {
    for (const Input& input : find_inputs({job.folder}).inputs) files.push_back(input.path);
  }
  return files;
}

/// What one picture gave under one degradation.
struct PictureTrials {
  std::vector<Trial> trials;
  int channels = 0;
  Image low;
  Image truth;
};

}  // namespace

void score_files(const fs::path& truth, const fs::path& result, const Protocol& protocol,
                 const Workers& workers, const Listener& listener) {
  const bool folders = fs::is_directory(truth);
  for (const fs::path& path : {truth, result}) {
    if (path != "-" && !fs::exists(path))
      fail(ErrorCode::file, "{}: there is no such file or folder", path.string());
  }
  require(folders == fs::is_directory(result), "score takes two files or two folders");
  const Batch batch({.inputs = {truth}}, {}, listener);
  const std::vector<fs::path> partners =
      folders ? partners_of(batch.inputs(), result, listener) : std::vector{result};
  const auto score_one = [&](Batch::Item& item) {
    const Image theirs = read_partner(partners[item.index], result);
    const Image sharp = item.picture().decode();
    item.record.faces = nullptr;
    item.record.output = partners[item.index];
    item.record.details = json_of(score(trimmed_to(sharp, theirs.size()), theirs, protocol));
    item.record.details["protocol"] =
        protocol.describe(std::max(sharp.channels(), theirs.channels()));
  };
  batch.run(score_one, 2, workers, listener);
}

std::vector<Comparison> evaluate_files(const EvaluationJob& job, const Workers& workers,
                                       const Listener& listener) {
  const bool ready_made = fs::is_directory(job.folder / "hr");
  const std::vector<std::string> degradations = degradations_for(job, ready_made);
  const std::vector<Engine> engines(job.methods.begin(), job.methods.end());
  const int scale = job.methods[0].scale;
  const Batch batch(
      {.inputs = {ready_made ? job.folder / "hr" : job.folder}, .overwrite = job.overwrite},
      {.report = job.report, .also_read = files_besides_truths(job, ready_made)}, listener);
  const bool reported = !job.report.empty();

  std::mutex mutex;
  // Whole grey levels in doubles add up exactly, whatever the order.
  Eigen::ArrayXXd face_sum = Eigen::ArrayXXd::Zero(kMeanFace.height, kMeanFace.width);
  double face_count = 0;
  std::vector<Comparison> comparisons;
  for (const std::string& degradation : degradations) {
    const fs::path made = job.folder / degradation;
    const std::vector<fs::path> partners = ready_made && fs::is_directory(made)
                                               ? partners_of(batch.inputs(), made, listener)
                                               : std::vector<fs::path>();
    std::vector<PictureTrials> pictures(batch.inputs().size());
    const auto try_one = [&](Batch::Item& item) {
      const Image truth = item.picture().decode();
      Image low = partners.empty()
                      ? degrade(truth, degradation, scale, seed_for(item.input().path, job.seed))
                      : read_partner(partners[item.index], made);
      const TestCase test(truth, low, scale, job.aligned, job.protocol);
      const bool shown = reported && item.index < Comparison::kShownPictures;
      PictureTrials outcome{{}, truth.channels(), {}, shown ? Image(test.truth()) : Image()};
      for (const Engine& engine : engines) {
        outcome.trials.push_back(test.run(engine));
        if (!shown) outcome.trials.back().image = {};
      }
      if (reported) {
        const Plane face = resize(luma(read_colour(low)), kMeanFace).round();
        const std::lock_guard lock(mutex);
        face_sum += face.cast<double>();
        ++face_count;
      }
      if (shown) outcome.low = std::move(low);
      pictures[item.index] = std::move(outcome);
    };
    batch.run(try_one, 4, workers, [&](const Record& record) {
      if (record.status == Record::Status::failed) listener(record);
    });

    Comparison& comparison = comparisons.emplace_back(Comparison{degradation, {}, {}, {}});
    for (const Engine& engine : engines) {
      comparison.series.push_back(
          {label_of(engine, engines), {}, engine.main().method().boosting_weights()});
    }
    std::set<std::string> protocols;
    for (std::size_t i = 0; i < pictures.size(); ++i) {
      PictureTrials& picture = pictures[i];
      if (picture.trials.empty()) continue;
      protocols.insert(job.protocol.describe(picture.channels));
      comparison.names.push_back(batch.inputs()[i].relative.string());
      for (std::size_t m = 0; m < engines.size(); ++m)
        comparison.series[m].trials.push_back(std::move(picture.trials[m]));
      if (picture.low.empty()) continue;
      comparison.lows.push_back(std::move(picture.low));
      comparison.truths.push_back(std::move(picture.truth));
    }
    if (comparison.names.empty())
      fail(ErrorCode::bad_picture, "{}: no picture could be scored", job.folder.string());
    comparison.protocol = fmt::format("{}", fmt::join(protocols, "; or "));
  }
  if (reported)
    write_file(job.report, evaluation_report(comparisons, (face_sum / face_count).cast<float>()),
               job.overwrite);
  return comparisons;
}

}  // namespace facesr
