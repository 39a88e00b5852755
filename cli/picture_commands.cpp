#include <fmt/ranges.h>

#include "context.hpp"
#include "jobs/fusion_job.hpp"
#include "jobs/picture_jobs.hpp"

namespace facesr::cli {
namespace {

FileOptions file_options(const Context& context) {
  const Arguments& a = context.arguments;
  return {.inputs = a.inputs,
          .output = a.output,
          .format = a.format,
          .page = a.page,
          .overwrite = a.overwrite,
          .keep_metadata = a.keep_metadata,
          .clip = a.clip,
          .clip_access = {context.parts.video, [&a] { become(a, "facesr-video"); }}};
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
  return [&context, crop_folder](const Record& record) {
    if (!context.console.account_for(record) || context.arguments.output == "-") return;
    const bool whole = !record.output.empty();
    std::vector<std::string> remarks;
    if (!whole || !record.faces.empty()) remarks.push_back(count_faces(record.faces));
    if (whole && record.status == Record::Status::skipped) remarks.emplace_back("already done");
    context.console.result(
        json_of(record),
        printable(fmt::format(
            "{} -> {}{}", record.input.string(), (whole ? record.output : crop_folder).string(),
            remarks.empty() ? "" : fmt::format(" ({})", fmt::join(remarks, "; ")))));
  };
}

std::string describe_fusion(const Record& record) {
  const std::string input = printable(record.input.native());
  if (record.status == Record::Status::skipped)
    return fmt::format("{} -> {} (already done)", input, printable(record.output.native()));
  std::string text = fmt::format("{}: {}, from {}\n", input, count_faces(record.faces),
                                 text_of(record.details["detail"]));
  for (const Json& face : record.faces) {
    if (!face.contains("fused_frames")) continue;
    const Json& frames = face["fused_frames"];
    const auto used = std::count_if(frames.begin(), frames.end(),
                                    [](const Json& frame) { return frame["weight"] > 0; });
    text += fmt::format("  {}: {} of {} frames around frame {}\n", text_of(face["output"]), used,
                        frames.size(), text_of(face["frame"]));
  }
  return text;
}

}  // namespace

void upscale(const Context& context) {
  const Arguments& a = context.arguments;
  upscale_files({.files = file_options(context),
                 .method = upscaler_options(a, a.methods.empty() ? "" : a.methods[0]),
                 .model = a.models.empty() ? Arguments::Path() : a.models[0],
                 .aligned = a.aligned,
                 .boxes = a.boxes,
                 .faces = a.faces,
                 .report = a.report,
                 .full_records = a.json,
                 .lossless = a.lossless},
                context.workers, show_outputs(context, a.faces));
}

void detect(const Context& context) {
  Console& console = context.console;
  detect_in_files(
      file_options(context), context.arguments.min_score, context.workers,
      [&](const Record& record) {
        if (!console.account_for(record)) return;
        std::string text =
            fmt::format("{}: {}\n", printable(record.input.native()), count_faces(record.faces));
        for (const Json& face : record.faces) {
          text += fmt::format("  box {:.0f}  score {:.2f}",
                              fmt::join(face["box"].get<std::vector<double>>(), ","),
                              face["score"].get<double>());
          text += !face.contains("track")
                      ? "\n"
                      : fmt::format("  at frame {}, in frames {}\n", text_of(face["frame"]),
                                    fmt::join(face["frames"].get<std::vector<int>>(), " to "));
        }
        console.answer(json_of(record), text);
      });
}

void fuse(const Context& context) {
  const Arguments& a = context.arguments;
  Console& console = context.console;
  fuse_clip({file_options(context), a.frame, a.boxes, a.length, !a.no_prior, a.levels, a.report,
             a.min_score, a.scale.value_or(4)},
            context.workers, [&](const Record& record) {
              if (console.account_for(record))
                console.result(json_of(record), describe_fusion(record));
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
