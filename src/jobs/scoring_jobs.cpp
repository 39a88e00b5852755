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
  for (const std::string& name : job.degradations) {
    if (!ready_made || !fs::is_directory(job.folder / name)) typical_camera(name);
  }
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

/// The files in `folders` that a report could replace.
std::vector<fs::path> files_at_risk(const std::vector<fs::path>& folders, const fs::path& report) {
  std::vector<fs::path> files;
  if (folders.empty() || !fs::exists(report)) return files;
  for (const Input& input : find_inputs(folders).inputs) files.push_back(input.path);
  return files;
}

/// What one picture gave under one degradation. Without trials, it failed.
struct PictureTrials {
  std::vector<Trial> trials;
  std::string protocol;
  bool enlarged_already = false;
  /// Kept, as the trials' pictures are, only if a report shows them.
  Image low;
  Image truth;
};

/// Deals each picture's trials out to the comparison's series.
void gather(std::vector<PictureTrials> pictures, const Batch& batch, Comparison& comparison) {
  std::set<std::string> protocols;
  for (std::size_t i = 0; i < pictures.size(); ++i) {
    PictureTrials& picture = pictures[i];
    if (picture.trials.empty()) continue;
    protocols.insert(picture.protocol);
    comparison.names.push_back(batch.inputs()[i].relative.string());
    comparison.enlarged_already += picture.enlarged_already ? 1 : 0;
    for (std::size_t m = 0; m < picture.trials.size(); ++m)
      comparison.series[m].trials.push_back(std::move(picture.trials[m]));
    if (!picture.low.empty()) comparison.lows.push_back(std::move(picture.low));
    if (!picture.truth.empty()) comparison.truths.push_back(std::move(picture.truth));
  }
  comparison.protocol = fmt::format("{}", fmt::join(protocols, "; or "));
}

/// The pictures of a folder, paired with a batch's.
class Partners {
 public:
  Partners(const Batch& batch, fs::path folder, const Listener& listener)
      : folder_(std::move(folder)), paths_(partners_of(batch.inputs(), folder_, listener)) {}

  Image read(int index) const { return read_partner(paths_[index], folder_); }

 private:
  fs::path folder_;
  std::vector<fs::path> paths_;
};

class Evaluation {
 public:
  Evaluation(const EvaluationJob& job, const Listener& listener)
      : job_(job),
        listener_(listener),
        ready_made_(fs::is_directory(job.folder / "hr")),
        degradations_(degradations_for(job, ready_made_)),
        engines_(job.methods.begin(), job.methods.end()),
        batch_(
            {.inputs = {ready_made_ ? job.folder / "hr" : job.folder}, .overwrite = job.overwrite},
            {.report = job.report, .also_read = files_besides_truths()}, listener) {
    for (const ForeignResults& results : job.results) {
      const auto is_same = [&](const Engine& one) {
        return label_of(one, engines_) == results.name;
      };
      require(std::ranges::count(job.results, results.name, &ForeignResults::name) == 1 &&
                  std::ranges::none_of(engines_, is_same),
              "two rows would be named '{}'; give --results another name", results.name);
      for (const std::string& degradation : degradations_) folder_of(results, degradation);
    }
  }

  std::vector<Comparison> run(const Workers& workers) {
    std::vector<Comparison> comparisons;
    comparisons.reserve(degradations_.size());
    for (const std::string& degradation : degradations_)
      comparisons.push_back(compare(degradation, workers));
    if (!job_.report.empty()) {
      write_file(job_.report,
                 evaluation_report(comparisons, (face_sum_ / face_count_).cast<float>()),
                 job_.overwrite);
    }
    return comparisons;
  }

 private:
  std::vector<fs::path> files_besides_truths() const {
    std::vector<fs::path> folders;
    if (ready_made_) folders.push_back(job_.folder);
    for (const ForeignResults& results : job_.results) folders.push_back(results.folder);
    std::vector<fs::path> files = files_at_risk(folders, job_.report);
    for (const UpscalerOptions& method : job_.methods) {
      if (method.model) files.emplace_back(method.model->name());
    }
    return files;
  }

  fs::path folder_of(const ForeignResults& results, const std::string& degradation) const {
    if (!fs::is_directory(results.folder))
      fail(ErrorCode::file, "{}: there is no such folder", results.folder.string());
    if (fs::is_directory(results.folder / degradation)) return results.folder / degradation;
    require(degradations_.size() == 1,
            "{} has no folder '{}': give it one for each degradation, or name one with --degrade",
            results.folder.string(), degradation);
    return results.folder;
  }

  Comparison compare(const std::string& degradation, const Workers& workers) {
    std::optional<Partners> inputs;
    if (ready_made_ && fs::is_directory(job_.folder / degradation))
      inputs.emplace(batch_, job_.folder / degradation, listener_);
    Comparison comparison{degradation, {}, {}, {}};
    for (const Engine& engine : engines_) {
      comparison.series.push_back(
          {label_of(engine, engines_), {}, engine.main().method().boosting_weights()});
    }
    std::vector<Partners> foreign;
    for (const ForeignResults& results : job_.results) {
      foreign.emplace_back(batch_, folder_of(results, degradation), listener_);
      comparison.series.push_back({results.name, {}});
    }

    std::vector<PictureTrials> pictures(batch_.inputs().size());
    const auto try_one = [&](Batch::Item& item) {
      const Image truth = item.picture().decode();
      Image low = inputs ? inputs->read(item.index)
                         : degrade(truth, degradation, job_.methods[0].scale,
                                   seed_for(item.input().path, job_.seed));
      pictures[item.index] = try_methods(item.index, truth, std::move(low), foreign);
    };
    batch_.run(try_one, 4, workers, [&](const Record& record) {
      if (record.status == Record::Status::failed) listener_(record);
    });
    gather(std::move(pictures), batch_, comparison);
    if (comparison.names.empty())
      fail(ErrorCode::bad_picture, "{}: no picture could be scored", job_.folder.string());
    return comparison;
  }

  PictureTrials try_methods(int index, const Image& truth, Image low,
                            const std::vector<Partners>& foreign) {
    const int scale = job_.methods[0].scale;
    PictureTrials outcome;
    outcome.protocol = job_.protocol.describe(truth.channels());
    outcome.enlarged_already = scale > 1 && 4 * low.width() > 3 * truth.width();
    const TestCase test(truth, low, outcome.enlarged_already ? 1 : scale, job_.aligned,
                        job_.protocol);
    const bool shown = !job_.report.empty() && index < Comparison::kShownPictures;
    const auto keep = [&](Trial trial) {
      if (!shown) trial.image = {};
      outcome.trials.push_back(std::move(trial));
    };
    for (const Engine& engine : outcome.enlarged_already ? restorers() : engines_)
      keep(test.run(engine));
    for (std::size_t i = 0; i < foreign.size(); ++i)
      keep(naming(job_.results[i].name, [&] { return test.judge(foreign[i].read(index)); }));
    if (!job_.report.empty()) {
      const Plane face = resize(luma(read_colour(low)), kMeanFace).round();
      const std::lock_guard lock(mutex_);
      face_sum_ += face.cast<double>();
      ++face_count_;
    }
    if (shown) {
      outcome.truth = Image(test.truth());
      outcome.low = std::move(low);
    }
    return outcome;
  }

  /// The same methods at 1x.
  const std::vector<Engine>& restorers() {
    const std::lock_guard lock(mutex_);
    while (restorers_.size() < engines_.size()) {
      UpscalerOptions options = job_.methods[restorers_.size()];
      options.scale = 1;
      restorers_.emplace_back(std::move(options));
    }
    return restorers_;
  }

  const EvaluationJob& job_;
  const Listener& listener_;
  bool ready_made_;
  std::vector<std::string> degradations_;
  std::vector<Engine> engines_;
  Batch batch_;
  std::mutex mutex_;
  std::vector<Engine> restorers_;
  /// Whole grey levels in doubles add up exactly, whatever the order.
  Eigen::ArrayXXd face_sum_ = Eigen::ArrayXXd::Zero(kMeanFace.height, kMeanFace.width);
  double face_count_ = 0;
};

}  // namespace

Comparison score_files(const ScoringJob& job, const Workers& workers, const Listener& listener) {
  const bool folders = fs::is_directory(job.truth);
  for (const fs::path& path : {job.truth, job.result}) {
    if (path != "-" && !fs::exists(path))
      fail(ErrorCode::file, "{}: there is no such file or folder", path.string());
  }
  require(folders == fs::is_directory(job.result), "score takes two files or two folders");
  const Batch batch({.inputs = {job.truth}, .overwrite = job.overwrite},
                    {.report = job.report, .also_read = files_at_risk({job.result}, job.report)},
                    listener);
  const std::vector<fs::path> partners =
      folders ? partners_of(batch.inputs(), job.result, listener) : std::vector{job.result};
  std::vector<PictureTrials> pictures(batch.inputs().size());
  const auto score_one = [&](Batch::Item& item) {
    Image theirs = read_partner(partners[item.index], job.result);
    const Image sharp = item.picture().decode();
    const ImageView truth = trimmed_to(sharp, theirs.size());
    Trial trial{score(truth, theirs, job.protocol)};
    PictureTrials& outcome = pictures[item.index];
    outcome.protocol = job.protocol.describe(std::max(sharp.channels(), theirs.channels()));
    item.record.faces = nullptr;
    item.record.output = partners[item.index];
    item.record.details = json_of(trial.score);
    item.record.details["protocol"] = outcome.protocol;
    if (!job.report.empty() && item.index < Comparison::kShownPictures) {
      outcome.truth = Image(truth);
      trial.image = std::move(theirs);
    }
    outcome.trials.push_back(std::move(trial));
  };
  batch.run(score_one, 2, workers, listener);

  Comparison comparison{own_name(job.truth).string(), {}, {}, {}};
  comparison.series.push_back({own_name(job.result).string(), {}});
  gather(std::move(pictures), batch, comparison);
  if (!job.report.empty() && !comparison.names.empty())
    write_file(job.report, evaluation_report({&comparison, 1}), job.overwrite);
  return comparison;
}

std::vector<Comparison> evaluate_files(const EvaluationJob& job, const Workers& workers,
                                       const Listener& listener) {
  return Evaluation(job, listener).run(workers);
}

}  // namespace facesr
