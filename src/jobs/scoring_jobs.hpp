#pragma once

#include "facesr/quality.hpp"
#include "facesr/upscaler.hpp"
#include "jobs/batch.hpp"
#include "report/evaluation_report.hpp"

/// The commands that measure results against the truth.
namespace facesr {

/// Scores two files, or the pictures of two folders paired by name less extension. Records have
/// "psnr", "ssim" and "protocol"; a file without a partner fails.
void score_files(const std::filesystem::path& truth, const std::filesystem::path& result,
                 const Protocol& protocol, const Workers& workers, const Listener& listener);

struct EvaluationJob {
  /// Sharp pictures. If it has a folder "hr", they are in there, and a folder named for a
  /// degradation holds ready-made inputs.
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
};

/// The listener hears only of the files that fail or are passed over.
std::vector<Comparison> evaluate_files(const EvaluationJob& job, const Workers& workers,
                                       const Listener& listener);

}  // namespace facesr
