#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <vector>

#include "base/files.hpp"

namespace facesr {

/// A page with a section for each input. Sections arrive piecemeal and in any order, and wait on
/// disk: a crowd's faces would not fit in memory.
class ReportFile {
 public:
  using Append = std::function<void(std::string_view html)>;
  struct Surround {
    std::string before;
    std::string after = {};
  };

  ReportFile(const std::filesystem::path& path, bool overwrite);

  /// Adds to the end of a section. Threads may fill different sections at once.
  Append section(int number);
  /// Writes the page: `count` sections, each with what `surround` gives for it.
  void finish(std::string_view title, const Surround& around_all, int count,
              const std::function<Surround(int number)>& surround);

 private:
  struct Piece {
    std::size_t offset;
    std::size_t length;
  };

  std::filesystem::path path_;
  bool overwrite_;
  std::mutex mutex_;
  /// Never committed.
  AtomicFile spool_;
  std::map<int, std::vector<Piece>> pieces_;
};

}  // namespace facesr
