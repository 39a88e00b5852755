#include "command_options.hpp"

#include <fmt/ranges.h>

#include "facesr/facesr.hpp"
#include "image/degradation.hpp"
#include "methods/method.hpp"
#include "pipeline/limits.hpp"

namespace facesr::cli {
namespace {

constexpr int kMostThreads = 4096;
constexpr int kLargestInt = std::numeric_limits<int>::max();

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

/// Adds the operands, of which CLI11 knows nothing, to a command's help.
class OperandHelp final : public CLI::Formatter {
 public:
  explicit OperandHelp(Operands operands) : operands_(std::move(operands)) {}

  std::string make_usage(const CLI::App* /*app*/, std::string name) const override {
    if (operands_.most == 0) return fmt::format("Usage: {} [OPTIONS]\n", name);
    const std::string operands = operands_.name + (operands_.most == Operands::kAny ? "..." : "");
    return fmt::format("Usage: {} [OPTIONS] {}\n", name,
                       operands_.least == 0 ? "[" + operands + "]" : operands);
  }

  std::string make_positionals(const CLI::App* /*app*/) const override {
    if (operands_.most == 0) return {};
    return fmt::format("\nPositionals:\n  {:{}}{}\n", operands_.name, get_column_width() - 2,
                       operands_.help);
  }

 private:
  Operands operands_;
};

}  // namespace

Command::Command(CLI::App& app, Arguments& arguments, const std::string& name,
                 const std::string& summary, Operands operands)
    : app_(app.add_subcommand(name, summary)), a_(&arguments), operands_(std::move(operands)) {
  app_->allow_extras()->formatter(std::make_shared<OperandHelp>(operands_));
  const char* group = "General";
  app_->add_flag("--json", a_->json, "Print one JSON object a line")->group(group);
  whole_number("--threads", a_->threads, 0, kMostThreads, "How many to use; by default one a core")
      ->group(group);
  app_->add_flag("--overwrite", a_->overwrite, "Replace files that are in the way")->group(group);
  app_->add_flag("-q,--quiet", a_->quiet, "Print only errors and what was asked for")->group(group);
  app_->set_version_flag("--version", fmt::format("facesr {}", version()))->group(group);
}

std::vector<std::string> Command::leftovers() const {
  std::vector<std::string> words = app_->remaining();
  for (const std::string& word : words) {
    const bool option = word.size() > 1 && word[0] == '-' &&
                        (word[1] == '-' || std::isalpha(static_cast<unsigned char>(word[1])) != 0);
    require(!option, "{} has no option {}", app_->get_name(), word.substr(0, word.find('=')));
  }
  return words;
}

void Command::check_operand_count(const std::vector<std::string>& words) const {
  require(words.size() >= operands_.least, "{} needs {}", app_->get_name(), operands_.name);
  require(words.size() <= operands_.most, "{} takes only {}, but was given {}: '{}'",
          app_->get_name(), operands_.most > 0 ? operands_.name : "options", words.size(),
          fmt::join(words, "', '"));
}

CLI::Option* Command::path(const std::string& names, Arguments::Path& target,
                           const std::string& help) {
  // An empty one is most likely a variable that a script forgot to set.
  const auto parse = [](const std::string& text) {
    return text.empty() ? std::nullopt : std::optional(text);
  };
  return value(names, target, parse, "a path", help);
}

CLI::Option* Command::output(const std::string& help) {
  return path("-o,--output", a_->output, help)->type_name("PATH");
}

CLI::Option* Command::degradation(bool repeats) {
  whole_number<std::uint64_t>("--seed", a_->seed, 0, UINT64_MAX, "Seeds every random choice");
  return list("--degrade", a_->degradations,
              fmt::format("{}", fmt::join(degradation_names(), ", ")), repeats)
      ->type_name("NAME");
}

CLI::Option* Command::aligned() {
  return app_->add_flag("--aligned", a_->aligned, "Each picture is one face crop: detect nothing");
}

void Command::page() {
  whole_number("--page", a_->page, 0, kLargestInt, "The page of a multi-page file, from 0");
}

void Command::file_format() {
  app_->add_option("--format", a_->format,
                   "png (default), jpg, tif, webp, avif, heic, bmp, gif, pnm; mp4, mkv, ...")
      ->type_name("EXT");
  app_->add_flag("--keep-metadata", a_->keep_metadata,
                 "Keep location, the thumbnail and all other metadata");
}

void Command::methods(bool repeats) {
  list("-m,--method", a_->methods, "See below; net by default", repeats)->type_name("METHOD");
  list("--model", a_->models, "A model from `facesr train`, which implies its method", repeats)
      ->type_name("FILE");
  value("--strength", a_->strength, parse_number<float>, "a number from 0 to 1",
        "From 0 (interpolation) to 1 (default)")
      ->type_name("NUMBER");
  report();
  app_->footer(method_list);
}

void Command::report() {
  path("--report", a_->report, "Also write a self-contained HTML page")->type_name("FILE");
}

void Command::levels() {
  app_->add_flag("--levels", a_->levels, "Stretch the tones of a dark or faded picture");
}

void Command::min_score() {
  value("--min-score", a_->min_score, parse_number<float>, "a number from 0.1 to 1",
        "The detector's threshold, from 0.1 to 1; 0.7 by default")
      ->type_name("NUMBER");
}

void Command::scale() {
  value("-s,--scale", a_->scale, parse_number<int>, "a whole number from 1 to 8",
        "From 1 to 8; 4 by default")
      ->type_name("N");
}

void Command::boxes(const std::string& help) {
  const auto take = [&boxes = a_->boxes](const std::vector<std::string>& texts) {
    for (const std::string& text : texts)
      boxes.push_back(
          checked(parse_box(text), "--box", text, "X,Y,W,H with a positive width and height"));
  };
  app_->add_option_function<std::vector<std::string>>("--box", take, help)
      ->type_name("X,Y,W,H")
      ->allow_extra_args(false);
}

void Command::size(const std::string& help) {
  value("--size", a_->size, parse_size, "WIDTHxHEIGHT, such as 96x128", help)->type_name("WxH");
}

void Command::protocol() {
  app_->add_flag("--rgb", a_->protocol.rgb, "Score all three colours instead of luma");
  whole_number("--shave", a_->protocol.shave, 0, kMaxInputSide,
               "Pixels to leave out on each side; 0 by default");
}

void Command::clip_options() {
  const std::string rule = "seconds or [HH:]MM:SS.s, such as 90 or 1:30.5";
  value("--start", a_->clip.start, parse_time, rule, "Begin a video here: seconds, or [HH:]MM:SS.s")
      ->type_name("TIME");
  value("--end", a_->clip.end, parse_time, rule, "Stop a video here")->type_name("TIME");
  app_->add_flag("--deinterlace", a_->clip.deinterlace,
                 "For combed video that is flagged progressive");
}

void Command::method_options() {
  for (const MethodSpec& spec : method_table()) {
    for (const OptionSpec& option : spec.options) {
      const std::string name(option.name);
      if (app_->get_option_no_throw("--" + name) != nullptr) continue;
      const auto keep = [&options = a_->method_options, name](const std::string& text) {
        options[name] = text;
      };
      app_->add_option_function<std::string>("--" + name, keep)->group("");
    }
  }
  app_->footer(method_option_list);
}

}  // namespace facesr::cli
