#pragma once

#include <optional>

#include "jobs/inputs.hpp"

namespace facesr {

/// Where a job's pictures come from and go to: what its user chooses.
struct FileOptions {
  std::vector<std::filesystem::path> inputs;
  /// A file, a folder, "-" for standard output, or empty for the current folder.
  std::filesystem::path output = {};
  /// An extension; empty for the output file's own, or else PNG and MP4.
  std::string format = {};
  std::optional<int> page = std::nullopt;
  bool overwrite = false;
  /// Carry over location, the thumbnail and all else, besides the profile, date and credit.
  bool keep_metadata = false;
  /// Its crop applies to pictures too.
  ClipOptions clip = {};
  ClipAccess clip_access = {};
  /// Of the one input, if the caller knows it.
  std::string input_sha256 = {};
};

/// What a kind of job reads and writes.
struct JobShape {
  enum class Reads {
    pictures,
    /// A clip's result is a clip.
    pictures_and_clips,
    /// A video, or a folder of stills. Its results are pictures.
    one_clip,
  };

  /// Names the job in its results' stamps.
  std::string command = {};
  Reads reads = Reads::pictures;
  /// Whether each input has a main result, at `FileOptions::output`.
  bool main_result = false;
  /// Ends the stem of main results that go to the current folder.
  std::string suffix = {};
  /// Every suffix that the job gives, with any options.
  std::vector<std::string> suffixes = {};
  /// A folder for numbered pictures, several to an input.
  std::filesystem::path numbered = {};
  std::filesystem::path report = {};
  /// Files that the job reads besides its inputs, and so must not replace.
  std::vector<std::filesystem::path> also_read = {};
  /// Whether its results must say that they hold synthesised texture.
  bool synthesises = false;
};

}  // namespace facesr
