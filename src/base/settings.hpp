#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace facesr {

/// Declares one of a method's training options.
struct OptionSpec {
  enum class Type { integer, number, choice };

  std::string_view name;
  Type type;
  std::string_view fallback;
  std::string_view help;
  double min = 0;
  double max = 0;
  std::vector<std::string_view> choices = {};

  /// What a value must be, in words: "a whole number from 1 to 8".
  std::string rule() const;
  bool accepts(std::string_view value) const;
};

/// A method's options, checked against its declarations and completed with their defaults.
class Settings {
 public:
  using Values = std::map<std::string, std::string>;

  Settings(std::span<const OptionSpec> specs, Values given);

  int integer(const std::string& name) const { return static_cast<int>(number(name)); }
  float number(const std::string& name) const;
  const std::string& choice(const std::string& name) const { return values_.at(name); }
  const Values& values() const { return values_; }

 private:
  Values values_;
};

}  // namespace facesr
