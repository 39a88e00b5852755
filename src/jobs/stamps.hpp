#pragma once

#include <filesystem>
#include <string>

#include "jobs/video_support.hpp"

/// How a result is known again, so that a job can resume.
namespace facesr {

/// What facesr leaves in each result, as COMMAND:SOURCE:RECIPE.
class Stamp {
 public:
  Stamp() = default;
  /// `recipe` is all that the result depends on, besides its input.
  Stamp(std::string_view command, std::string_view input_sha256, std::string_view recipe);

  /// The one in a picture or clip; empty if facesr did not write that file.
  static Stamp of_file(const std::filesystem::path& path, const VideoSupport* video_support);

  const std::string& text() const { return text_; }
  bool is_from(std::string_view command) const;
  /// Whether the command made it from this input, with whatever options.
  bool is_from(std::string_view command, std::string_view input_sha256) const;
  /// Version 0.1 wrote a hash alone.
  bool names_no_command() const;

  bool operator==(const Stamp&) const = default;

 private:
  std::string text_;
};

/// Whether a stamped result is complete and came of a job that succeeded. A stamp cannot tell: it
/// lies near the start of its file, and outlasts a power cut or a broken copy.
bool is_whole_result(const std::filesystem::path& path, const VideoSupport* video_support);

}  // namespace facesr
