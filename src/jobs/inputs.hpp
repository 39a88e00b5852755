#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace facesr {

struct Input {
  std::filesystem::path path;
  /// From the folder that it was found in; for a file that was named, its own name.
  std::filesystem::path relative;
  /// Why a folder could not be listed; empty otherwise.
  std::string fault = {};
};

struct InputRules {
  /// Folders that results go to. They are not walked, and results found beside inputs are left out.
  std::vector<std::filesystem::path> outputs = {};
  /// Whether videos count as well as pictures.
  bool videos = false;
};

/// Each named file, and the pictures under each named folder in sorted order, once each.
/// Hidden files are passed over, and so are those that are no picture by either name or content.
std::vector<Input> find_inputs(const std::vector<std::filesystem::path>& arguments,
                               const InputRules& rules = {});

/// A relative path without extension for each input's results. It is the input's own stem unless
/// two would share it: then their extensions stay on, and if need be their folders' names.
std::vector<std::filesystem::path> distinct_stems(const std::vector<Input>& inputs);

}  // namespace facesr
