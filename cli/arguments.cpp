#include "arguments.hpp"

#include <sstream>

#include "command_options.hpp"
#include "console.hpp"
#include "facesr/facesr.hpp"
#include "jobs/fusion_job.hpp"

namespace facesr::cli {
namespace {

std::vector<Command> declare_commands(CLI::App& app, Arguments& a) {
  const Operands pictures{"INPUT", "Files or folders; - for standard input"};

  Command upscale(app, a, "upscale", "Enlarge pictures and videos, restoring their faces",
                  pictures);
  upscale.page();
  upscale.output("A file, a folder or -; by default STEM_4x.png here");
  upscale.scale();
  upscale.methods(false);
  upscale.levels();
  upscale.aligned();
  upscale.min_score();
  upscale.boxes("A face to use instead of detecting; may be repeated");
  upscale.path("--faces", a.faces, "Write each face here; without -o, nothing else")
      ->type_name("DIR");
  upscale
      .value("--crop", a.clip.crop, parse_rect, "X,Y,W,H in whole pixels, such as 0,40,320,200",
             "Enlarge only this part of a picture or video")
      ->type_name("X,Y,W,H");
  upscale.clip_options();
  upscale.file_format();
  upscale->add_flag("--lossless", a.lossless, "Encode video without loss");

  Command serve(app, a, "serve", "Open a page in the browser to drop photos and clips on",
                {"", "", 0, 0});
  serve.whole_number("--port", a.serve.port, 0, 65535, "By default, and with 0, a free one");
  serve->add_flag("--no-open", a.serve.no_open, "Only print the page's address");
  const auto positive = [](std::string_view text) {
    const std::optional<double> number = parse_number<double>(text);
    return number > 0 && number <= 1e6 ? number : std::nullopt;
  };
  serve
      .value("--space", a.serve.gigabytes, positive, "a number above 0",
             "The most that uploads and results may take in the temporary folder; 32 by default")
      ->type_name("GB");
  serve
      .value("--idle", a.serve.idle_minutes, positive, "a number above 0",
             "Stop once no page has been open for this long")
      ->type_name("MINUTES");

  Command detect(app, a, "detect", "List the faces in pictures, or the tracks in videos", pictures);
  detect.page();
  detect.min_score();
  detect.clip_options();

  Command fuse(app, a, "fuse", "Join the frames of each face in a clip into one better picture",
               {"VIDEO", "A video, or a folder of stills", 1, 1});
  fuse.output("A folder; or a picture, for one face")->required();
  fuse.whole_number("--frame", a.frame, 0, FusionJob::kLastFrame,
                    "Fuse at this frame, from 0, instead of each track's best");
  fuse.boxes("Enlarge exactly this part of that frame, without detecting");
  fuse.whole_number("--length", a.length, 1, FusionJob::kLongestShot,
                    "The most frames to use for a face; 15 by default");
  fuse.scale();
  fuse.min_score();
  fuse.clip_options();
  fuse->add_flag("--no-prior", a.no_prior, "Use the recorded pixels alone, with no learned detail");
  fuse.levels();
  fuse.report();
  fuse.file_format();

  Command train(app, a, "train", "Train a model on folders of sharp photos",
                {"DIR", "Folders or pictures"});
  train.list("-m,--method", a.methods, "See below", false)->required()->type_name("METHOD");
  train.output("The model file")->required();
  train.aligned();
  train.size("The high-resolution frame; by default the method's, or the crops'");
  train.scale();
  train.degradation(false);
  train.whole_number("--max-faces", a.max_faces, 1, std::numeric_limits<int>::max(),
                     "Take this many at random; each method has a default");
  train->add_option("--from", a.start_from, "Networks: fine-tune this model file or bundled method")
      ->type_name("MODEL");
  train->add_flag("--resume", a.resume, "Networks: go on from the output's checkpoint");
  train->add_option("--features", a.features, "natural: match the features of this ResNet-18")
      ->type_name("FILE");
  train->add_option("--data", a.data, "Credit for the photos, recorded in the model");
  train->add_option("--licence", a.licence, "The model's licence, recorded in it");
  train.method_options();

  Command eval(
      app, a, "eval", "Shrink sharp face crops, enlarge them again and score each method",
      {"DIR", "Sharp pictures; or hr/ beside folders of inputs named for degradations", 1, 1});
  eval.methods(true);
  eval.list("--results", a.results, "Another program's pictures, named as the sharp ones", true)
      ->type_name("NAME=FOLDER");
  eval.degradation(true);
  eval.scale();
  eval->add_flag("--photos", a.photos,
                 "The pictures are whole photos: also score inside their faces")
      ->excludes(eval.aligned());
  eval.protocol();

  Command degrade(app, a, "degrade", "Shrink pictures as a camera or a paper would", pictures);
  degrade.page();
  degrade.degradation(false)->required();
  degrade.output("A file, a folder or -");
  degrade.scale();
  degrade.file_format();

  Command score(app, a, "score", "PSNR and SSIM of a result against the truth",
                {"TRUTH RESULT", "Two pictures, or two folders paired by name", 2, 2});
  score.protocol();
  score.report();

  Command align(app, a, "align", "Cut out frontal faces, aligned on eyes and nose", pictures);
  align.page();
  align.output("A folder")->required();
  align.size("The crops' size; 96x128 by default");
  align.file_format();

  Command info(app, a, "info", "Describe this build, or a model",
               {"MODEL", "A model file, or a method with a bundled model", 0, 1});

  return {upscale, serve, detect, fuse, train, eval, degrade, score, align, info};
}

/// False if the words name no command.
bool read_words(CLI::App& app, const std::vector<Command>& commands, Arguments& arguments) {
  const std::vector<std::string>& words = arguments.words;
  // Whatever follows "--" is an operand, however it looks.
  const auto mark = std::ranges::find(words, "--");
  const auto chosen = [&] {
    return std::ranges::find_if(commands, [](const Command& command) { return command->parsed(); });
  };
  try {
    app.parse(std::vector(std::make_reverse_iterator(mark), std::prev(words.rend())));
  } catch (const CLI::RequiredError&) {
    // A misspelt option is the likelier cause.
    if (chosen() != commands.end()) chosen()->leftovers();
    throw;
  }
  if (chosen() == commands.end()) return false;
  const Command& command = *chosen();
  std::vector<std::string> operands = command.leftovers();
  if (mark != words.end()) operands.insert(operands.end(), std::next(mark), words.end());
  command.check_operand_count(operands);
  arguments.command = command->get_name();
  arguments.inputs.assign(operands.begin(), operands.end());
  const ClipOptions& clip = arguments.clip;
  require(!clip.end || *clip.end > clip.start,
          "--end is {} s, but must come after the start at {} s", clip.end.value_or(0), clip.start);
  return true;
}

}  // namespace

std::variant<Arguments, int> parse_arguments(int argc, char** argv) {
  Arguments arguments;
  arguments.words.assign(argv, argv + argc);
  CLI::App app("Enlarges small faces and keeps them the same person.", "facesr");
  app.set_version_flag("--version", fmt::format("facesr {}", version()));
  app.require_subcommand(0, 1);
  app.footer(
      "Start with `facesr serve` or `facesr upscale photo.jpg`. `facesr COMMAND --help` lists a "
      "command's options.");
  const std::vector<Command> commands = declare_commands(app, arguments);
  try {
    if (read_words(app, commands, arguments)) return arguments;
    std::fputs(app.help().c_str(), stderr);
    return 2;
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    Console console(false, false);
    console.answer({}, text.str());
    return console.finish();
  } catch (const std::runtime_error& error) {
    Console(false, false).error(fmt::format("{} (see --help)", error.what()));
    return 2;
  }
}

}  // namespace facesr::cli
