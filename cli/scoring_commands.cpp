#include <fmt/core.h>

#include "base/fail.hpp"
#include "context.hpp"
#include "jobs/scoring_jobs.hpp"

namespace facesr::cli {

void eval(const Context& context) {
  const Arguments& a = context.arguments;
  Console& console = context.console;
  std::vector<Model> models;
  std::ranges::transform(a.models, std::back_inserter(models), Model::load);
  std::vector<std::string> methods = a.methods;
  if (methods.empty())
    methods = models.empty() ? std::vector<std::string>{"bicubic", "net"}
                             : std::vector<std::string>{"bicubic"};
  EvaluationJob job{a.inputs[0], {},     a.degradations, !a.photos,
                    a.protocol,  a.seed, a.report,       a.overwrite};
  for (const std::string& text : a.results) {
    const std::size_t mark = text.find('=');
    require(mark != text.npos && mark > 0 && mark + 1 < text.size(),
            "--results is '{}', but must be NAME=FOLDER", text);
    job.results.push_back({text.substr(0, mark), text.substr(mark + 1)});
  }
  for (const std::string& method : methods) {
    // A model stands in for its method, if that is named too.
    if (!std::ranges::contains(models, method,
                               [](const Model& model) { return model.info().method; })) {
      job.methods.push_back(upscaler_options(a, method));
    }
  }
  for (const Model& model : models) job.methods.push_back(upscaler_options(a, "", model));
  if (!a.scale && !models.empty()) {
    for (UpscalerOptions& options : job.methods) options.scale = models[0].info().scale;
  }
  const std::vector<Comparison> comparisons = evaluate_files(
      job, context.workers, [&](const Record& record) { console.account_for(record); });
  console.answer({}, evaluation_table(comparisons));
  for (const Comparison& comparison : comparisons) {
    for (const Series& series : comparison.series) console.answer(json_of(comparison, series), "");
  }
}

void score(const Context& context) {
  const Arguments& a = context.arguments;
  Console& console = context.console;
  const auto line = [](const Score& score, const std::string& subject) {
    return fmt::format("PSNR {:.2f} dB  SSIM {:.4f}  {}", score.psnr, score.ssim, subject);
  };
  const auto tell = [&](const Record& record) {
    if (!console.account_for(record)) return;
    console.answer(json_of(record), line({record.details["psnr"], record.details["ssim"]},
                                         printable(record.output.native())));
  };
  const Comparison scored = score_files(
      {a.inputs[0], a.inputs[1], a.protocol, a.report, a.overwrite}, context.workers, tell);
  const std::size_t count = scored.names.size();
  if (count > 1)
    console.answer({}, line(scored.series[0].mean_score(), fmt::format("mean of {}", count)));
  if (count > 0) console.answer({}, "Protocol: " + scored.protocol);
}

}  // namespace facesr::cli
