#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "report/json.hpp"

namespace facesr {

/// What became of one file.
struct Record {
  enum class Status {
    ok,
    /// Its results were there already; or, in training, it had no use.
    skipped,
    failed,
    /// It lay in a folder that was given, but is no input of this job.
    passed_over,
  };

  std::filesystem::path input;
  Status status = Status::ok;
  /// Why it failed or was left out. Empty for a file that nobody would take for an input.
  std::string error = {};
  /// Empty unless the input has one main result.
  std::filesystem::path output = {};
  /// Null for jobs that do not deal in faces.
  Json faces = {};
  /// What only some jobs have: hashes, options, scores.
  Json details = Json::object();
  std::vector<std::string> notes = {};

  /// Each note is kept once.
  void note(std::string text);
  void note(const std::vector<std::string>& texts);
};

/// Hears of each file as it ends, one at a time.
using Listener = std::function<void(const Record& record)>;

Json json_of(const Record& record);

}  // namespace facesr
