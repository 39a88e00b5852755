#pragma once

#include "facesr/quality.hpp"
#include "facesr/upscaler.hpp"
#include "jobs/batch.hpp"
#include "report/evaluation_report.hpp"

/// The commands that measure results against the truth.
namespace facesr {

struct ScoringJob {
  /// Two files, or two folders whose pictures are paired by name less extension.
  std::filesystem::path truth;
  std::filesystem::path result;
  Protocol protocol = {};
  std::filesystem::path report = {};
  bool overwrite = false;
};

/// Records have "psnr", "ssim" and "protocol"; a file without a partner fails. The one series has
/// a trial for each of the others.
Comparison score_files(const ScoringJob& job, const Workers& workers, const Listener& listener);

/// Another program's results, named as the truths are. Each degradation's may have a folder inside.
struct ForeignResults {
  std::string name;
  std::filesystem::path folder;
};

struct EvaluationJob {
  /// Sharp pictures. If it has a folder "hr", they are in there, and a folder named for a
  /// degradation holds ready-made inputs. Those of their truth's size are restored at 1x.
  std::filesystem::path folder;
  /// All at the same scale.
  std::vector<UpscalerOptions> methods = {};
  /// Empty for the ready-made ones, else the first model's own, else "bicubic".
  std::vector<std::string> degradations = {};
  bool aligned = true;
  Protocol protocol = {};
  std::uint64_t seed = 0;
  std::filesystem::path report = {};
  bool overwrite = false;
  std::vector<ForeignResults> results = {};
};

/// The listener hears only of the files that fail or are passed over.
std::vector<Comparison> evaluate_files(const EvaluationJob& job, const Workers& workers,
                                       const Listener& listener);

}  // namespace facesr
