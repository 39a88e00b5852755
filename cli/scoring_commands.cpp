#include <fmt/core.h>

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
  for (const std::string& method : methods) {
    // A model stands in for its method, if that is named too.
    if (std::ranges::count(models, method,
                           [](const Model& model) { return model.info().method; }) == 0) {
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
  Series all;
  std::set<std::string> protocols;
  const auto number = [](const Json& value) { return value.get<double>(); };
  score_files(a.inputs[0], a.inputs[1], a.protocol, context.workers, [&](const Record& record) {
    if (!console.account_for(record)) return;
    const Score& score =
        all.trials
            .emplace_back(Trial{{number(record.details["psnr"]), number(record.details["ssim"])}})
            .score;
    protocols.insert(record.details["protocol"].get<std::string>());
    console.answer(json_of(record), fmt::format("PSNR {:.2f} dB  SSIM {:.4f}  {}", score.psnr,
                                                score.ssim, printable(record.output.native())));
  });
  if (all.trials.size() > 1) {
    const Score mean = all.mean_score();
    console.answer({}, fmt::format("PSNR {:.2f} dB  SSIM {:.4f}  mean of {}", mean.psnr, mean.ssim,
                                   all.trials.size()));
  }
  for (const std::string& protocol : protocols) console.answer({}, "Protocol: " + protocol);
}

}  // namespace facesr::cli
