#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "report/json.hpp"

namespace facesr {

/// The folders in a command that tell where a user's files lie: those that start at the root or
/// climb out of the current one. A report is passed on, so it shows only what comes after them.
class PrivateFolders {
 public:
  explicit PrivateFolders(const std::vector<std::filesystem::path>& typed);

  /// `value` without them, in its paths and its messages alike.
  Json removed_from(Json value) const;

 private:
  std::string removed_from_text(std::string_view text) const;

  /// Each ends in a slash, and comes before those that it starts with.
  std::set<std::string, std::greater<>> prefixes_;
};

}  // namespace facesr
