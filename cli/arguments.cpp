#include "arguments.hpp"

#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <cstdio>

#include "console.hpp"
#include "facesr/facesr.hpp"
#include "image/degradation.hpp"
#include "methods/method.hpp"

namespace facesr::cli {
namespace {

std::string method_list() {
  std::string text = "Methods:\n";
  for (const MethodSpec& spec : method_table())
    text += fmt::format("  {:13} {}\n", spec.name, spec.summary);
  return text;
}

std::string method_option_list() {
  std::string text;
  for (const MethodSpec& spec : method_table()) {
    if (spec.options.empty()) continue;
    text += fmt::format("{}: {}\n", spec.name, spec.summary);
    for (const OptionSpec& option : spec.options) {
      const bool choice = option.type == OptionSpec::Type::choice;
      text += fmt::format("  {:27} {}{}\n", fmt::format("--{} [{}]", option.name, option.fallback),
                          option.help, choice ? ": " + option.rule() : "");
    }
  }
  return text;
}

Box parse_box(const std::string& text) {
  Box box;
  char rest = 0;
  if (std::sscanf(text.c_str(), "%f ,%f ,%f ,%f %c", &box.x, &box.y, &box.width, &box.height,
                  &rest) != 4 ||
      !(box.width > 0 && box.height > 0)) {
    throw CLI::ValidationError(
        "--box", fmt::format("'{}' is not X,Y,W,H with a positive width and height", text));
  }
  return box;
}

Size parse_size(const std::string& text) {
  Size size;
  char rest = 0;
  if (std::sscanf(text.c_str(), "%6d%*1[xX]%6d%c", &size.width, &size.height, &rest) != 2) {
    throw CLI::ValidationError("--size",
                               fmt::format("'{}' is not WIDTHxHEIGHT, such as 96x128", text));
  }
  return size;
}

/// Declares one command's options. Those that several commands share are written once here.
class Command {
 public:
  Command(CLI::App& app, Arguments& arguments, const std::string& name, const std::string& summary)
      : app_(*app.add_subcommand(name, summary)), a_(arguments) {
    const char* group = "General";
    app_.add_flag("--json", a_.json, "Print one JSON object a line")->group(group);
    app_.add_option("--threads", a_.threads, "How many to use; by default one a core")
        ->check(CLI::Range(0, 4096).description(""))
        ->group(group);
    app_.add_flag("--overwrite", a_.overwrite, "Replace files that are in the way")->group(group);
    app_.add_flag("-q,--quiet", a_.quiet, "Print only errors and what was asked for")->group(group);
    app_.set_version_flag("--version", fmt::format("facesr {}", version()))->group(group);
  }

  CLI::App* operator->() { return &app_; }

  CLI::Option* inputs(const std::string& name, const std::string& help) {
    return app_.add_option(name, a_.inputs, help)->required()->type_name("");
  }

  void pictures() {
    inputs("INPUT", "Files or folders; - for standard input");
    app_.add_option("--page", a_.page, "The page of a multi-page file, from 0")
        ->check(CLI::NonNegativeNumber.description(""));
  }

  CLI::Option* output(const std::string& help) {
    return app_.add_option("-o,--output", a_.output, help)->type_name("PATH");
  }

  void file_format() {
    app_.add_option("--format", a_.format,
                    "png (default), jpg, tif, webp, avif, heic, bmp, gif, pnm; mp4, mkv, ...")
        ->type_name("EXT");
    app_.add_flag("--keep-metadata", a_.keep_metadata,
                  "Keep location, the thumbnail and all other metadata");
  }

  /// An option that is given once, or if `repeats`, once for each value.
  template <class Values>
  CLI::Option* list(const std::string& name, Values& values, const std::string& help,
                    bool repeats) {
    CLI::Option* option = app_.add_option(name, values, help + (repeats ? "; may be repeated" : ""))
                              ->allow_extra_args(false);
    return repeats ? option
                   : option->expected(1)->multi_option_policy(CLI::MultiOptionPolicy::Throw);
  }

  void methods(bool repeats) {
    list("-m,--method", a_.methods, "See below; net by default", repeats)->type_name("METHOD");
    list("--model", a_.models, "A model from `facesr train`, which implies its method", repeats)
        ->type_name("FILE");
    app_.add_option("--strength", a_.strength, "From 0 (interpolation) to 1 (default)");
    report();
    app_.footer(method_list);
  }

  void report() {
    app_.add_option("--report", a_.report, "Also write a self-contained HTML page")
        ->type_name("FILE");
  }

  void scale() { app_.add_option("-s,--scale", a_.scale, "From 1 to 8; 4 by default"); }

  CLI::Option* degradation(bool repeats) {
    app_.add_option("--seed", a_.seed, "Seeds every random choice");
    return list("--degrade", a_.degradations,
                fmt::format("{}", fmt::join(degradation_names(), ", ")), repeats)
        ->type_name("NAME");
  }

  CLI::Option* aligned() {
    return app_.add_flag("--aligned", a_.aligned, "Each picture is one face crop: detect nothing");
  }

  void boxes(const std::string& help) {
    const auto parse = [&boxes = a_.boxes](const std::vector<std::string>& texts) {
      std::ranges::transform(texts, std::back_inserter(boxes), parse_box);
    };
    app_.add_option_function<std::vector<std::string>>("--box", parse, help)
        ->type_name("X,Y,W,H")
        ->allow_extra_args(false);
  }

  void size(const std::string& help) {
    const auto parse = [&size = a_.size](const std::string& text) { size = parse_size(text); };
    app_.add_option_function<std::string>("--size", parse, help)->type_name("WxH");
  }

  void protocol() {
    app_.add_flag("--rgb", a_.protocol.rgb, "Score all three colours instead of luma");
    app_.add_option("--shave", a_.protocol.shave, "Pixels to leave out on each side; 0 by default")
        ->check(CLI::NonNegativeNumber.description(""));
  }

  /// Every method's options are taken as text here, and checked by the method that is chosen.
  void method_options() {
    for (const MethodSpec& spec : method_table()) {
      for (const OptionSpec& option : spec.options) {
        const std::string name(option.name);
        if (app_.get_option_no_throw("--" + name) != nullptr) continue;
        const auto keep = [&options = a_.method_options, name](const std::string& value) {
          options[name] = value;
        };
        app_.add_option_function<std::string>("--" + name, keep)->group("");
      }
    }
    app_.footer(method_option_list);
  }

 private:
  CLI::App& app_;
  Arguments& a_;
};

void declare_commands(CLI::App& app, Arguments& a) {
  Command upscale(app, a, "upscale", "Enlarge pictures and videos, restoring their faces");
  upscale.pictures();
  upscale.output("A file, a folder or -; by default STEM_4x.png here");
  upscale.scale();
  upscale.methods(false);
  upscale.aligned();
  upscale.boxes("A face to use instead of detecting; may be repeated");
  upscale->add_option("--faces", a.faces, "Write each face here; without -o, nothing else")
      ->type_name("DIR");
  upscale.file_format();
  upscale->add_flag("--lossless", a.lossless, "Encode video without loss");

  Command detect(app, a, "detect", "List the faces in pictures, or the tracks in videos");
  detect.pictures();

  Command fuse(app, a, "fuse", "Join the frames of each face in a clip into one better picture");
  fuse.inputs("VIDEO", "A video, or a folder of stills")->expected(1);
  fuse.output("A folder; or a picture, for one face")->required();
  fuse->add_option("--frame", a.frame, "Fuse at this frame, from 0, instead of each track's best")
      ->check(CLI::Range(0, 1'000'000'000).description(""));
  fuse.boxes("Enlarge exactly this part of that frame, without detecting");
  fuse->add_option("--length", a.length, "The most frames to use for a face; 15 by default")
      ->check(CLI::Range(1, 255).description(""));
  fuse->add_flag("--no-prior", a.no_prior, "Use the recorded pixels alone, with no learned detail");
  fuse.report();
  fuse.file_format();

  Command train(app, a, "train", "Train a model on folders of sharp photos");
  train.inputs("DIR", "Folders or pictures");
  train.list("-m,--method", a.methods, "See below", false)->required()->type_name("METHOD");
  train.output("The model file")->required();
  train.aligned();
  train.size("The high-resolution frame; by default the method's, or the crops'");
  train.scale();
  train.degradation(false);
  train
      ->add_option("--max-faces", a.max_faces,
                   "Take this many at random; each method has a default")
      ->check(CLI::PositiveNumber.description(""));
  train->add_option("--from", a.start_from, "Networks: fine-tune this model file or bundled method")
      ->type_name("MODEL");
  train->add_flag("--resume", a.resume, "Networks: go on from the output's checkpoint");
  train->add_option("--data", a.data, "Credit for the photos, recorded in the model");
  train->add_option("--licence", a.licence, "The model's licence, recorded in it");
  train.method_options();

  Command eval(app, a, "eval", "Shrink sharp face crops, enlarge them again and score each method");
  eval.inputs("DIR", "Sharp pictures; or hr/ beside folders of inputs named for degradations")
      ->expected(1);
  eval.methods(true);
  eval.degradation(true);
  eval.scale();
  eval->add_flag("--photos", a.photos,
                 "The pictures are whole photos: also score inside their faces")
      ->excludes(eval.aligned());
  eval.protocol();

  Command degrade(app, a, "degrade", "Shrink pictures as a camera or a paper would");
  degrade.pictures();
  degrade.degradation(false)->required();
  degrade.output("A file, a folder or -");
  degrade.scale();
  degrade.file_format();

  Command score(app, a, "score", "PSNR and SSIM of a result against the truth");
  score.inputs("TRUTH_AND_RESULT", "Two pictures, or two folders paired by name")->expected(2);
  score.protocol();

  Command align(app, a, "align", "Cut out frontal faces, aligned on eyes and nose");
  align.pictures();
  align.output("A folder")->required();
  align.size("The crops' size; 96x128 by default");
  align.file_format();

  Command info(app, a, "info", "Describe this build, or a model");
  info.inputs("MODEL", "A model file, or a method with a bundled model")
      ->required(false)
      ->expected(0, 1);
}

}  // namespace

std::variant<Arguments, int> parse_arguments(int argc, char** argv) {
  Arguments arguments;
  arguments.words.assign(argv, argv + argc);
  CLI::App app("Enlarges small faces and keeps them the same person.", "facesr");
  app.set_version_flag("--version", fmt::format("facesr {}", version()));
  app.require_subcommand(0, 1);
  app.footer(
      "Start with `facesr upscale photo.jpg`. `facesr COMMAND --help` lists a command's options.");
  declare_commands(app, arguments);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    Console(false, false).error(fmt::format("{} (see --help)", error.what()));
    return 2;
  }
  if (app.get_subcommands().empty()) {
    fmt::print(stderr, "{}", app.help());
    return 2;
  }
  arguments.command = app.get_subcommands()[0]->get_name();
  return arguments;
}

}  // namespace facesr::cli
