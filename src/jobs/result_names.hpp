#pragma once

#include <optional>
#include <unordered_map>

#include "io/formats.hpp"
#include "jobs/job_options.hpp"

namespace facesr {

/// Whether the name is a video's or a GIF's.
bool can_hold_a_clip(const std::filesystem::path& path);

/// A relative path without extension for an input's results. Level 0 is its stem, 1 its whole name,
/// and each further level adds a folder above.
std::filesystem::path stem_at(const Input& input, int level);

/// Each input's stem, at the lowest level that no other input shares.
std::vector<std::filesystem::path> distinct_stems(const std::vector<Input>& inputs);

/// STEM, if the text is STEM_NN with two digits or more.
std::optional<std::string_view> without_number(std::string_view numbered);

/// Whether the output is one result's own name, rather than a folder for them.
bool output_is_file(const FileOptions& options, JobShape::Reads reads);

/// Where each of a job's results goes.
class ResultNames {
 public:
  ResultNames() = default;
  /// Throws if the options contradict each other, or if two results would have one name.
  ResultNames(const FileOptions& options, const JobShape& shape, const std::vector<Input>& inputs);

  /// Of pictures.
  const Format& format() const { return format_named(extension_); }
  bool main_result_is_clip(int input) const { return moving_[input]; }
  /// Throws if the output is a file that cannot hold this input's result.
  std::filesystem::path main_result(int input) const;
  /// Throws if another result has that name.
  std::filesystem::path numbered(int input, int number) const;

 private:
  void choose_extensions(const std::string& format);
  std::filesystem::path main_path(int input) const;
  void check_distinct(const std::vector<Input>& inputs);

  JobShape shape_;
  std::filesystem::path output_;
  bool output_is_file_ = false;
  std::string extension_ = ".png";
  std::string video_extension_ = ".mp4";
  std::vector<std::filesystem::path> stems_;
  std::vector<bool> moving_;
  /// What each file that is known beforehand will hold, by its resolved path.
  std::unordered_map<std::string, std::string> planned_;
};

}  // namespace facesr
