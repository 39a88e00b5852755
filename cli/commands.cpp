#include "commands.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "base/embedded.hpp"
#include "base/fail.hpp"
#include "facesr/facesr.hpp"
#include "jobs/fusion_job.hpp"
#include "jobs/picture_jobs.hpp"
#include "jobs/scoring_jobs.hpp"

namespace facesr::cli {
namespace {

std::string text_of(const Json& value) {
  return printable(value.is_string() ? value.get<std::string>() : to_line(value));
}

std::string as_lines(const Json& object) {
  std::string text;
  for (const auto& [key, value] : object.items())
    text += fmt::format("{:12} {}\n", key, text_of(value));
  return text;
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

bool is_bundled(std::string_view method) {
  return !embedded_file(fmt::format("{}.safetensors", method)).empty();
}

class Program {
 public:
  Program(const Arguments& arguments, Console& console, const Parts& parts)
      : a_(arguments),
        console_(console),
        workers_(arguments.threads, console.progress()),
        parts_(parts) {}

  void run() {
    const std::map<std::string_view, void (Program::*)()> commands{
        {"upscale", &Program::upscale}, {"detect", &Program::detect},   {"train", &Program::train},
        {"eval", &Program::eval},       {"degrade", &Program::degrade}, {"score", &Program::score},
        {"align", &Program::align},     {"info", &Program::info},       {"fuse", &Program::fuse}};
    require(!a_.json || a_.output != "-", "--json and `-o -` both need standard output");
    (this->*commands.at(a_.command))();
  }

 private:
  FileOptions files() const {
    return {a_.inputs, a_.output, a_.format, a_.page, a_.overwrite, a_.keep_metadata, parts_.video};
  }

  /// Returns only if there is no such program beside this one.
  void become(const char* program) const {
    std::vector<char*> argv;
    for (const std::string& word : a_.words) argv.push_back(const_cast<char*>(word.c_str()));
    argv.push_back(nullptr);
    ::execv(std::filesystem::read_symlink("/proc/self/exe").replace_filename(program).c_str(),
            argv.data());
  }

  void become_able_to_read_inputs() const {
    if (parts_.video == nullptr &&
        std::ranges::any_of(find_inputs(a_.inputs, {.videos = true}), &Input::video))
      become("facesr-video");
  }

  UpscalerOptions upscaler_options(const std::string& method,
                                   std::optional<Model> model = std::nullopt) const {
    return {method, std::move(model), a_.scale.value_or(4), a_.strength};
  }

  /// Prints where each input's results went.
  Listener show_outputs(const std::filesystem::path& crop_folder = {}) {
    return [this, crop_folder](const Json& record) {
      if (!console_.account_for(record) || a_.output == "-") return;
      const bool whole = !record["output"].is_null();
      std::vector<std::string> remarks;
      if (!whole || !record["faces"].empty()) remarks.push_back(count_faces(record["faces"]));
      if (whole && record["status"] == "skipped") remarks.emplace_back("already done");
      console_.result(
          record,
          fmt::format("{} -> {}{}", text_of(record["input"]),
                      whole ? text_of(record["output"]) : printable(crop_folder.string()),
                      remarks.empty() ? "" : fmt::format(" ({})", fmt::join(remarks, "; "))));
    };
  }

  void upscale() {
    become_able_to_read_inputs();
    const Engine engine(
        upscaler_options(a_.methods.empty() ? "" : a_.methods[0],
                         a_.models.empty() ? std::optional<Model>() : Model::load(a_.models[0])));
    upscale_files({files(), a_.aligned, a_.boxes, a_.faces, a_.report, a_.json, a_.lossless},
                  engine, workers_, show_outputs(a_.faces));
  }

  void fuse() {
    become_able_to_read_inputs();
    fuse_clip(
        {files(), a_.frame, a_.boxes, a_.length, !a_.no_prior, a_.report}, workers_,
        [&](const Json& record) {
          if (!console_.account_for(record)) return;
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
          console_.result(record, text);
        });
  }

  void detect() {
    become_able_to_read_inputs();
    detect_in_files(files(), workers_, [&](const Json& record) {
      if (!console_.account_for(record)) return;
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
      console_.answer(record, text);
    });
  }

  void degrade() {
    degrade_files({files(), a_.degradations[0], a_.scale.value_or(4), a_.seed}, workers_,
                  show_outputs());
  }

  void align() {
    align_files(files(), a_.size.value_or(Size{96, 128}), workers_, show_outputs(a_.output));
  }

  void train() {
    const TrainingJob job{a_.inputs,
                          a_.output,
                          {.method = a_.methods[0],
                           .aligned = a_.aligned,
                           .frame = a_.size,
                           .scale = a_.scale.value_or(4),
                           .degradation = a_.degradations.empty() ? "mixed" : a_.degradations[0],
                           .options = a_.method_options,
                           .seed = a_.seed,
                           .command = recorded_command(),
                           .data = a_.data,
                           .licence = a_.licence},
                          a_.max_faces,
                          a_.overwrite,
                          a_.start_from,
                          a_.resume};
    const bool network = find_method(job.options.method).family == MethodSpec::Family::network;
    require(network || (job.start_from.empty() && !job.resume),
            "--from and --resume are for net and net-fast");
    if (network && parts_.train_network == nullptr) {
      become("facesr-train");
      fail(ErrorCode::file,
           "training a network needs facesr-train: install facesr-trainer, or build with libtorch "
           "installed");
    }
    const Model model = network ? parts_.train_network(job, console_, workers_)
                                : read_faces(job, console_, workers_).train(workers_);
    model.save(job.output, job.overwrite);
    if (network) std::filesystem::remove(checkpoint_of(job));
    console_.result(
        {{"output", job.output.string()}, {"status", "ok"}, {"model", json_of(model)}},
        fmt::format("{} ({}, {:.1f} MB)", printable(job.output.string()), job.options.method,
                    static_cast<double>(model.bytes().size()) / 1e6));
  }

  /// The command less what cannot change the model, so that the same training gives the same file.
  /// Folders above the photos' own are left out: a model is often passed on.
  std::string recorded_command() const {
    std::vector<std::string> words{"facesr", "train"};
    for (const std::filesystem::path& input : a_.inputs) {
      words.push_back((std::filesystem::absolute(input) / "")
                          .lexically_normal()
                          .parent_path()
                          .filename()
                          .string());
    }
    const auto add = [&](bool given, const std::string& option, const std::string& value) {
      if (given) words.insert(words.end(), {option, value});
    };
    add(true, "-m", a_.methods[0]);
    if (a_.aligned) words.emplace_back("--aligned");
    add(a_.size.has_value(), "--size",
        fmt::format("{}x{}", a_.size.value_or(Size{}).width, a_.size.value_or(Size{}).height));
    add(a_.scale.has_value(), "-s", std::to_string(a_.scale.value_or(4)));
    add(!a_.degradations.empty(), "--degrade", fmt::format("{}", fmt::join(a_.degradations, "")));
    add(a_.seed != 0, "--seed", std::to_string(a_.seed));
    add(a_.max_faces != 0, "--max-faces", std::to_string(a_.max_faces));
    add(!a_.start_from.empty(), "--from", std::filesystem::path(a_.start_from).filename().string());
    for (const auto& [name, value] : a_.method_options) add(true, "--" + name, value);
    return shell_line(words);
  }

  void eval() {
    std::vector<Model> models;
    std::ranges::transform(a_.models, std::back_inserter(models), Model::load);
    std::vector<std::string> methods = a_.methods;
    if (methods.empty())
      methods = models.empty() ? std::vector<std::string>{"bicubic", "net"}
                               : std::vector<std::string>{"bicubic"};
    EvaluationJob job{a_.inputs[0], {},      a_.degradations, !a_.photos,
                      a_.protocol,  a_.seed, a_.report,       a_.overwrite};
    for (const std::string& method : methods) {
      // A model stands in for its method, if that is named too.
      if (std::ranges::count(models, method,
                             [](const Model& model) { return model.info().method; }) == 0) {
        job.methods.push_back(upscaler_options(method));
      }
    }
    for (const Model& model : models) job.methods.push_back(upscaler_options("", model));
    if (!a_.scale && !models.empty()) {
      for (UpscalerOptions& options : job.methods) options.scale = models[0].info().scale;
    }
    const std::vector<Comparison> comparisons =
        evaluate_files(job, workers_, [&](const Json& record) { console_.account_for(record); });
    console_.answer({}, evaluation_table(comparisons));
    for (const Comparison& comparison : comparisons) {
      for (const Series& series : comparison.series)
        console_.answer(json_of(comparison, series), "");
    }
  }

  void score() {
    Series all;
    std::set<std::string> protocols;
    const auto number = [](const Json& value) { return value.get<double>(); };
    score_files(a_.inputs[0], a_.inputs[1], a_.protocol, workers_, [&](const Json& record) {
      if (!console_.account_for(record)) return;
      const Score& score =
          all.trials.emplace_back(Trial{{number(record["psnr"]), number(record["ssim"])}}).score;
      protocols.insert(record["protocol"].get<std::string>());
      console_.answer(record, fmt::format("PSNR {:.2f} dB  SSIM {:.4f}  {}", score.psnr, score.ssim,
                                          text_of(record["output"])));
    });
    if (all.trials.size() > 1) {
      const Score mean = all.mean_score();
      console_.answer({}, fmt::format("PSNR {:.2f} dB  SSIM {:.4f}  mean of {}", mean.psnr,
                                      mean.ssim, all.trials.size()));
    }
    for (const std::string& protocol : protocols) console_.answer({}, "Protocol: " + protocol);
  }

  void info() {
    if (!a_.inputs.empty()) {
      const std::filesystem::path& name = a_.inputs[0];
      const Model model = !std::filesystem::exists(name) && is_bundled(name.string())
                              ? Model::bundled(name.string())
                              : Model::load(name);
      const Engine proof_that_it_loads(upscaler_options("", model));
      return console_.answer(json_of(model), as_lines(json_of(model)));
    }
    Json build{
        {"version", version()}, {"detector", detector_name()}, {"threads", workers_.threads()}};
    std::string text = as_lines(build) + "methods\n";
    for (const MethodSpec& spec : method_table()) {
      const bool ready = spec.family == MethodSpec::Family::interpolator || is_bundled(spec.name);
      build["methods"].push_back(
          {{"name", spec.name}, {"summary", spec.summary}, {"needs_training", !ready}});
      text += fmt::format("  {:13}{}{}\n", spec.name, spec.summary,
                          ready ? "" : "; needs `facesr train`");
    }
    console_.answer(build, text);
  }

  const Arguments& a_;
  Console& console_;
  Workers workers_;
  const Parts& parts_;
};

}  // namespace

TrainingSet read_faces(const TrainingJob& job, Console& console, const Workers& workers) {
  TrainingSet set = read_training_set(job, workers, [&](const Json& record) {
    console.note(fmt::format("skipped {}: {}", record["input"].get<std::string>(),
                             record["error"].get<std::string>()));
    console.result(record, "");
  });
  console.note(fmt::format(
      "training {} on {} faces{}", job.options.method, set.faces().size(),
      set.unread() > 0
          ? fmt::format("; --max-faces would let it read {} more pictures", set.unread())
          : ""));
  return set;
}

int run(int argc, char** argv, const Parts& parts) {
  const auto parsed = parse_arguments(argc, argv);
  if (const int* exit_code = std::get_if<int>(&parsed)) return *exit_code;
  const auto& arguments = std::get<Arguments>(parsed);
  Console console(arguments.json, arguments.quiet);
  try {
    Program(arguments, console, parts).run();
    return console.finish();
  } catch (const std::exception& error) {
    console.error(describe(error));
    const auto* ours = dynamic_cast<const Error*>(&error);
    return ours != nullptr && ours->code() == ErrorCode::invalid_argument ? 2 : 1;
  }
}

}  // namespace facesr::cli
