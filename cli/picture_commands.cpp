#include <fmt/ranges.h>

#include "context.hpp"
#include "jobs/fusion_job.hpp"
#include "jobs/picture_jobs.hpp"
#include "pipeline/engine.hpp"

namespace facesr::cli {
namespace {

FileOptions file_options(const Context& context) {
  const Arguments& a = context.arguments;
  return {a.inputs, a.output, a.format, a.page, a.overwrite, a.keep_metadata, context.parts.video};
}

void become_able_to_read_inputs(const Context& context) {
  if (context.parts.video != nullptr) return;
  const std::vector<Input> inputs = find_inputs(context.arguments.inputs, {.videos = true});
  if (std::ranges::any_of(inputs, &Input::video)) become(context.arguments, "facesr-video");
}

/// "3 faces: 2 enhanced, 1 too-large"
std::string count_faces(const Json& faces) {
  std::map<std::string, int> counts;
  for (const Json& face : faces) ++counts[face["status"]];
  std::string text = fmt::format("{} face{}", faces.size(), faces.size() == 1 ? "" : "s");
  const char* separator = ": ";
  for (const auto& [status, count] : counts) {
    if (status != "detected")
      text += fmt::format("{}{} {}", std::exchange(separator, ", "), count, status);
  }
  return text;
}

/// Prints where each input's results went.
Listener show_outputs(const Context& context, const std::filesystem::path& crop_folder = {}) {
  return [&context, crop_folder](const Json& record) {
    if (!context.console.account_for(record) || context.arguments.output == "-") return;
    const bool whole = !record["output"].is_null();
    std::vector<std::string> remarks;
    if (!whole || !record["faces"].empty()) remarks.push_back(count_faces(record["faces"]));
    if (whole && record["status"] == "skipped") remarks.emplace_back("already done");
    context.console.result(
        record, fmt::format("{} -> {}{}", text_of(record["input"]),
                            whole ? text_of(record["output"]) : printable(crop_folder.string()),
                            remarks.empty() ? "" : fmt::format(" ({})", fmt::join(remarks, "; "))));
  };
}

}  // namespace

void upscale(const Context& context) {
  const Arguments& a = context.arguments;
  become_able_to_read_inputs(context);
  const Engine engine(
      upscaler_options(a, a.methods.empty() ? "" : a.methods[0],
                       a.models.empty() ? std::optional<Model>() : Model::load(a.models[0])));
  upscale_files({file_options(context), a.aligned, a.boxes, a.faces, a.report, a.json, a.lossless},
                engine, context.workers, show_outputs(context, a.faces));
}

void detect(const Context& context) {
  Console& console = context.console;
  become_able_to_read_inputs(context);
  detect_in_files(file_options(context), context.workers, [&](const Json& record) {
    if (!console.account_for(record)) return;
    std::string text =
        fmt::format("{}: {}\n", text_of(record["input"]), count_faces(record["faces"]));
    for (const Json& face : record["faces"]) {
      text += fmt::format("  box {:.0f}  score {:.2f}",
                          fmt::join(face["box"].get<std::vector<double>>(), ","),
                          face["score"].get<double>());
      text += !face.contains("track")
                  ? "\n"
                  : fmt::format("  at frame {}, in frames {}\n", text_of(face["frame"]),
                                fmt::join(face["frames"].get<std::vector<int>>(), " to "));
    }
    console.answer(record, text);
  });
}

void fuse(const Context& context) {
  const Arguments& a = context.arguments;
  Console& console = context.console;
  become_able_to_read_inputs(context);
  fuse_clip(
      {file_options(context), a.frame, a.boxes, a.length, !a.no_prior, a.report}, context.workers,
      [&](const Json& record) {
        if (!console.account_for(record)) return;
        std::string text = fmt::format("{}: {}, from {}\n", text_of(record["input"]),
                                       count_faces(record["faces"]), text_of(record["detail"]));
        for (const Json& face : record["faces"]) {
          if (!face.contains("output")) continue;
          const Json& frames = face["fused_frames"];
          const auto used = std::count_if(frames.begin(), frames.end(),
                                          [](const Json& frame) { return frame["weight"] > 0; });
          text += fmt::format("  {}: {} of {} frames around frame {}\n", text_of(face["output"]),
                              used, frames.size(), text_of(face["frame"]));
        }
        console.result(record, text);
      });
}

void degrade(const Context& context) {
  const Arguments& a = context.arguments;
  degrade_files({file_options(context), a.degradations[0], a.scale.value_or(4), a.seed},
                context.workers, show_outputs(context));
}

void align(const Context& context) {
  const Arguments& a = context.arguments;
  align_files(file_options(context), a.size.value_or(Size{96, 128}), context.workers,
              show_outputs(context, a.output));
}

}  // namespace facesr::cli
