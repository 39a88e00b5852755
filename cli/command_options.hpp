#pragma once

#include <CLI/CLI.hpp>
#include <limits>

#include "arguments.hpp"
#include "base/fail.hpp"
#include "jobs/values.hpp"

namespace facesr::cli {

/// What a command takes besides options.
struct Operands {
  static constexpr std::size_t kAny = std::numeric_limits<std::size_t>::max();

  std::string name;
  std::string help;
  std::size_t least = 1;
  std::size_t most = kAny;
};

/// Declares one command's options. Those that several commands share are written once here.
///
/// CLI11 reads 010 as octal, and an operand in brackets as a list. So it is asked only to tell
/// options from the rest, and the values are read here.
class Command {
 public:
  Command(CLI::App& app, Arguments& arguments, const std::string& name, const std::string& summary,
          Operands operands);

  CLI::App* operator->() const { return app_; }

  /// After parsing: the words that are no option or value. Throws at an unknown option.
  std::vector<std::string> leftovers() const;
  /// Throws unless the command takes that many.
  void check_operand_count(const std::vector<std::string>& words) const;

  /// `parse` gives an optional, and `rule` says what it accepts.
  template <class Target, class Parse>
  CLI::Option* value(const std::string& names, Target& target, Parse parse, const std::string& rule,
                     const std::string& help) {
    const auto take = [&target, parse, rule, names](const std::string& text) {
      target = checked(parse(text), names, text, rule);
    };
    return app_->add_option_function<std::string>(names, take, help);
  }

  template <class Number, class Target>
  CLI::Option* whole_number(const std::string& names, Target& target, Number least, Number most,
                            const std::string& help) {
    const auto parse = [least, most](std::string_view text) {
      const std::optional<Number> number = parse_number<Number>(text);
      return number >= least && number <= most ? number : std::nullopt;
    };
    return value(names, target, parse, fmt::format("a whole number from {} to {}", least, most),
                 help)
        ->type_name("N");
  }

  /// An option that is given once, or if `repeats`, once for each value.
  template <class Values>
  CLI::Option* list(const std::string& name, Values& values, const std::string& help,
                    bool repeats) {
    CLI::Option* option =
        app_->add_option(name, values, help + (repeats ? "; may be repeated" : ""))
            ->allow_extra_args(false);
    return repeats ? option
                   : option->expected(1)->multi_option_policy(CLI::MultiOptionPolicy::Throw);
  }

  CLI::Option* path(const std::string& names, Arguments::Path& target, const std::string& help);
  CLI::Option* output(const std::string& help);
  CLI::Option* degradation(bool repeats);
  CLI::Option* aligned();
  void page();
  void file_format();
  void methods(bool repeats);
  void report();
  void scale();
  void levels();
  void min_score();
  void boxes(const std::string& help);
  void size(const std::string& help);
  void protocol();
  void clip_options();
  /// Every method's options are taken as text here, and checked by the method that is chosen.
  void method_options();

 private:
  template <class Value>
  static Value checked(const std::optional<Value>& value, std::string_view names,
                       std::string_view text, std::string_view rule) {
    if (value) return *value;
    fail(ErrorCode::invalid_argument, "{} is '{}', but must be {}", names.substr(names.find("--")),
         text, rule);
  }

  CLI::App* app_;
  Arguments* a_;
  Operands operands_;
};

}  // namespace facesr::cli
