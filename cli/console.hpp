#pragma once

#include <chrono>
#include <mutex>
#include <string>

#include "facesr/progress.hpp"
#include "report/record.hpp"

namespace facesr::cli {

/// Results on standard output; progress and messages on standard error.
class Console {
 public:
  Console(bool json, bool quiet);
  ~Console();
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;

  bool json() const { return json_; }

  /// One line of results: `text`, or with --json, `record`. Empty text prints nothing.
  void result(const Json& record, std::string_view text);
  /// Results that are the point of the command, and so are printed even with --quiet.
  void answer(const Json& record, std::string_view text);
  void note(std::string_view text);
  void error(std::string_view text);

  /// Prints an input's notes or failure, and counts it. True if it has results to show.
  bool account_for(const Record& record);
  /// Prints a summary if there were several files, and returns the exit code. Throws if
  /// standard output could not take all that was printed.
  int finish();

  /// Shows a stage that has run for a second, with the time left.
  Progress progress();

 private:
  using Clock = std::chrono::steady_clock;

  void print(std::FILE* stream, std::string_view text);
  void show_progress(std::string_view stage, double fraction);

  bool json_;
  bool quiet_;
  bool terminal_;
  std::mutex mutex_;
  int done_ = 0;
  int skipped_ = 0;
  int failed_ = 0;
  int passed_over_ = 0;
  /// The `errno` of the first failure to print a result.
  int output_error_ = 0;
  std::string stage_;
  double first_fraction_ = 0;
  double last_fraction_ = 0;
  Clock::time_point stage_began_;
  Clock::time_point next_update_;
  bool progress_showing_ = false;
};

/// The text with control characters made visible, so that a file's name cannot drive the terminal.
std::string printable(std::string_view text);

}  // namespace facesr::cli
