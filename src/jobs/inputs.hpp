#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "jobs/video_support.hpp"

namespace facesr {

struct Input {
  std::filesystem::path path;
  /// From the folder that it was found in; for a file that was named, its own name.
  std::filesystem::path relative;
  /// Why a folder could not be listed; empty otherwise.
  std::string fault = {};
  bool video = false;
};

struct InputRules {
  /// Folders that results go to. They are not walked, and results found beside inputs are left out.
  std::vector<std::filesystem::path> outputs = {};
  /// Whether videos count as well as pictures.
  bool videos = false;
  /// Null if this program cannot read them.
  const VideoSupport* video_support = nullptr;
};

/// Each named file, and the pictures under each named folder in sorted order, once each.
/// Hidden files are passed over, and so are those that are no picture by either name or content.
std::vector<Input> find_inputs(const std::vector<std::filesystem::path>& arguments,
                               const InputRules& rules = {});

/// The name of a file or folder, even if the path is "." or ends in a slash.
inline std::filesystem::path own_name(const std::filesystem::path& path) {
  return (std::filesystem::absolute(path) / "").lexically_normal().parent_path().filename();
}

/// The stamp in a picture or video that facesr wrote; empty for any other file.
std::string stamp_of(const std::filesystem::path& path, const VideoSupport* video_support);

/// A relative path without extension for each input's results. It is the input's own stem unless
/// two would share it: then their extensions stay on, and if need be their folders' names.
std::vector<std::filesystem::path> distinct_stems(const std::vector<Input>& inputs);

}  // namespace facesr
