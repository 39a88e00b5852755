#include "base/settings.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/fail.hpp"

namespace facesr {
namespace {

/// NaN, which fails every range check, unless all of `text` is a number.
double parse_number(std::string_view text) {
  double value = NAN;
  const char* end = text.data() + text.size();
  return std::from_chars(text.data(), end, value).ptr == end ? value : NAN;
}

}  // namespace

std::string OptionSpec::rule() const {
  if (type == Type::choice) return fmt::format("one of {}", fmt::join(choices, ", "));
  return fmt::format("a {}number from {} to {}", type == Type::integer ? "whole " : "", min, max);
}

bool OptionSpec::accepts(std::string_view value) const {
  if (type == Type::choice) return std::ranges::contains(choices, value);
  const double number = parse_number(value);
  return number >= min && number <= max && (type == Type::number || number == std::floor(number));
}

Settings::Settings(std::span<const OptionSpec> specs, Values given) {
  std::vector<std::string_view> names;
  for (const OptionSpec& spec : specs) {
    const auto entry = given.extract(std::string(spec.name));
    const std::string_view value = entry ? entry.mapped() : spec.fallback;
    require(spec.accepts(value), "{} is '{}', but must be {}", spec.name, value, spec.rule());
    values_.emplace(spec.name, value);
    names.push_back(spec.name);
  }
  if (!given.empty()) {
    fail(ErrorCode::invalid_argument, "this method has no option '{}'; it has {}",
         given.begin()->first, fmt::join(names, ", "));
  }
}

float Settings::number(const std::string& name) const {
  return static_cast<float>(parse_number(values_.at(name)));
}

}  // namespace facesr
