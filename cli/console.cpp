#include "console.hpp"

#include <fmt/ranges.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "base/fail.hpp"
#include "base/files.hpp"

namespace facesr::cli {
namespace {

std::string duration_in_words(double seconds) {
  if (seconds < 90) return fmt::format("{:.0f} s", seconds);
  return seconds < 5400 ? fmt::format("{:.0f} min", seconds / 60)
                        : fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    shown += byte < 0x20 || byte == 0x7F ? fmt::format("\\x{:02x}", byte) : std::string(1, c);
  }
  return shown;
}

Console::Console(bool json, bool quiet)
    : json_(json), quiet_(quiet), terminal_(::isatty(STDERR_FILENO) != 0) {}

Console::~Console() {
  if (progress_showing_) std::fputs("\r\33[K", stderr);
}

void Console::print(std::FILE* stream, std::string_view text) {
  const std::lock_guard lock(mutex_);
  if (std::exchange(progress_showing_, false)) std::fputs("\r\33[K", stderr);
  const std::string line = fmt::format("{}{}", text, text.ends_with('\n') ? "" : "\n");
  const bool printed =
      std::fwrite(line.data(), 1, line.size(), stream) == line.size() && std::fflush(stream) == 0;
  if (!printed && stream == stdout && output_error_ == 0) output_error_ = errno;
}

void Console::result(const Json& record, std::string_view text) {
  answer(record, quiet_ ? "" : text);
}

void Console::answer(const Json& record, std::string_view text) {
  if (json_ && !record.is_null()) print(stdout, to_line(record));
  if (!json_ && !text.empty()) print(stdout, text);
}

void Console::note(std::string_view text) {
  if (!quiet_) error(text);
}

void Console::error(std::string_view text) { print(stderr, "facesr: " + printable(text)); }

bool Console::account_for(const Record& record) {
  const std::string& input = record.input.native();
  if (record.status == Record::Status::passed_over) {
    ++passed_over_;
    if (!record.error.empty()) note(fmt::format("passed over {}: {}", input, record.error));
    return false;
  }
  for (const std::string& remark : record.notes) note(fmt::format("{}: {}", input, remark));
  if (record.status == Record::Status::failed) {
    ++failed_;
    error(fmt::format("{}: {}", input, record.error));
    result(json_of(record), "");
    return false;
  }
  ++(record.status == Record::Status::skipped ? skipped_ : done_);
  return true;
}

int Console::finish() {
  const int inputs = done_ + skipped_ + failed_;
  std::vector<std::string> counts;
  if (inputs > 0)
    counts.push_back(fmt::format("{} done, {} skipped, {} failed", done_, skipped_, failed_));
  if (passed_over_ > 0) counts.push_back(fmt::format("{} passed over", passed_over_));
  if ((inputs > 1 || passed_over_ > 0) && (failed_ > 0 || !quiet_))
    error(fmt::format("{}", fmt::join(counts, ", ")));
  if (output_error_ != 0) {
    fail(ErrorCode::file, "cannot write standard output: {}",
         std::generic_category().message(output_error_));
  }
  check_written(STDOUT_FILENO, "standard output");
  return failed_ > 0 ? 1 : 0;
}

Progress Console::progress() {
  if (quiet_) return {};
  return [this](std::string_view stage, double fraction) {
    show_progress(stage, fraction);
    return true;
  };
}

void Console::show_progress(std::string_view stage, double fraction) {
  using namespace std::chrono_literals;
  const std::lock_guard lock(mutex_);
  const Clock::time_point now = Clock::now();
  if (stage != stage_ || fraction < last_fraction_) {
    stage_ = stage;
    first_fraction_ = fraction;
    stage_began_ = now;
    next_update_ = now + (terminal_ ? 1s : 3s);
  }
  last_fraction_ = fraction;
  if (now < next_update_ || fraction <= first_fraction_ || fraction >= 1) return;
  next_update_ = now + (terminal_ ? 200ms : 15s);
  const double seconds = std::chrono::duration<double>(now - stage_began_).count();
  const std::string line =
      fmt::format("{}: {:.0f}%, {} left", stage, 100 * fraction,
                  duration_in_words(seconds * (1 - fraction) / (fraction - first_fraction_)));
  std::fputs((terminal_ ? "\r\33[K" + line : line + "\n").c_str(), stderr);
  progress_showing_ = terminal_;
}

}  // namespace facesr::cli
