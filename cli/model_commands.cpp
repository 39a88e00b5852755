#include <fmt/ranges.h>

#include "base/fail.hpp"
#include "context.hpp"
#include "facesr/facesr.hpp"
#include "report/shell.hpp"

namespace facesr::cli {
namespace {

std::string as_lines(const Json& object) {
  std::string text;
  for (const auto& [key, value] : object.items())
    text += fmt::format("{:12} {}\n", key, text_of(value));
  return text;
}

/// A lone folder's own name. Any list of names is likely a list of people.
std::string recorded_photos(const std::vector<std::filesystem::path>& inputs) {
  if (inputs.size() > 1 || !std::filesystem::is_directory(inputs[0])) return "PHOTOS";
  const std::filesystem::path name = (inputs[0] / "").lexically_normal().parent_path().filename();
  return name.empty() ? "." : name.string();
}

/// The command less what cannot change the model, so that the same training gives the same file.
/// It names no file, and no folder above the photos' own: a model is often passed on.
std::string recorded_command(const Arguments& a) {
  std::vector<std::string> words{"facesr", "train", recorded_photos(a.inputs)};
  const auto add = [&](bool given, const std::string& option, const std::string& value) {
    if (given) words.insert(words.end(), {option, value});
  };
  add(true, "-m", a.methods[0]);
  if (a.aligned) words.emplace_back("--aligned");
  add(a.size.has_value(), "--size",
      fmt::format("{}x{}", a.size.value_or(Size{}).width, a.size.value_or(Size{}).height));
  add(a.scale.has_value(), "-s", std::to_string(a.scale.value_or(4)));
  add(!a.degradations.empty(), "--degrade", fmt::format("{}", fmt::join(a.degradations, "")));
  add(a.seed != 0, "--seed", std::to_string(a.seed));
  add(a.max_faces != 0, "--max-faces", std::to_string(a.max_faces));
  add(!a.start_from.empty(), "--from", is_bundled(a.start_from) ? a.start_from : "MODEL");
  add(!a.features.empty(), "--features", "RESNET");
  for (const auto& [name, value] : a.method_options) add(true, "--" + name, value);
  return shell_line(words);
}

}  // namespace

TrainingSet read_faces(const TrainingJob& job, Console& console, const Workers& workers) {
  TrainingSet set = read_training_set(job, workers, [&](const Record& record) {
    if (record.status == Record::Status::passed_over) {
      console.account_for(record);
      return;
    }
    console.note(fmt::format("skipped {}: {}", record.input.string(), record.error));
    console.result(json_of(record), "");
  });
  console.note(fmt::format(
      "training {} on {} faces{}", job.options.method, set.faces().size(),
      set.unread() > 0
          ? fmt::format("; --max-faces would let it read {} more pictures", set.unread())
          : ""));
  return set;
}

void train(const Context& context) {
  const Arguments& a = context.arguments;
  Console& console = context.console;
  const TrainingJob job{a.inputs,
                        a.output,
                        {.method = a.methods[0],
                         .aligned = a.aligned,
                         .frame = a.size,
                         .scale = a.scale.value_or(4),
                         .degradation = a.degradations.empty() ? "" : a.degradations[0],
                         .options = a.method_options,
                         .seed = a.seed,
                         .command = recorded_command(a),
                         .data = a.data,
                         .licence = a.licence},
                        a.max_faces,
                        a.overwrite,
                        a.start_from,
                        a.resume,
                        a.features};
  const bool network = find_method(job.options.method).family == MethodSpec::Family::network;
  require(network || (job.start_from.empty() && !job.resume),
          "--from and --resume are for net, net-fast and natural");
  require(job.features.empty() || job.options.method == "natural", "--features is for natural");
  if (network && context.parts.train_network == nullptr) {
    become(a, "facesr-train");
    fail(ErrorCode::file,
         "training a network needs facesr-train: install facesr-trainer, or build with libtorch "
         "installed");
  }
  const Model model = network ? context.parts.train_network(job, console, context.workers)
                              : read_faces(job, console, context.workers).train(context.workers);
  model.save(job.output, job.overwrite);
  if (network) std::filesystem::remove(checkpoint_of(job));
  console.result({{"output", job.output.string()}, {"status", "ok"}, {"model", json_of(model)}},
                 fmt::format("{} ({}, {:.1f} MB)", printable(job.output.string()),
                             job.options.method, static_cast<double>(model.bytes().size()) / 1e6));
}

void info(const Context& context) {
  const Arguments& a = context.arguments;
  Console& console = context.console;
  if (!a.inputs.empty()) {
    const std::filesystem::path& name = a.inputs[0];
    const Model model = !std::filesystem::exists(name) && is_bundled(name.string())
                            ? Model::bundled(name.string())
                            : Model::load(name);
    // Loading it proves it sound.
    // The detector and fusion are bundled too, but are no method's.
    const bool own = is_bundled(name.string()) && model.info().method == name &&
                     !std::ranges::contains(method_table(), name.string(), &MethodSpec::name);
    if (!own) std::ignore = Upscaler(upscaler_options(a, "", model));
    return console.answer(json_of(model), as_lines(json_of(model)));
  }
  const Json build = json_of_build(context.workers.threads());
  Json facts = build;
  facts.erase("methods");
  std::string text = as_lines(facts) + "methods\n";
  for (const Json& method : build["methods"]) {
    text += fmt::format("  {:13}{}{}\n", text_of(method["name"]), text_of(method["summary"]),
                        method["needs_training"] == true ? "; needs `facesr train`" : "");
  }
  console.answer(build, text);
}

}  // namespace facesr::cli
