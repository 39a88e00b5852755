#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "jobs/video_support.hpp"
#include "report/record.hpp"

namespace facesr {

struct Input {
  enum class Kind {
    picture,
    clip,
    /// Pictures that serve as the frames of one clip.
    stills,
  };

  std::filesystem::path path;
  /// From the folder that it was found in; for a file that was named, its own name.
  std::filesystem::path relative;
  Kind kind = Kind::picture;
  /// Where it really lies, if it was found in a folder; empty if it was named.
  std::filesystem::path location = {};
  /// Why a folder could not be listed; empty otherwise.
  std::string fault = {};
  std::vector<Input> stills = {};
};

/// How a program comes to read clips.
struct ClipAccess {
  /// Null if it cannot.
  const VideoSupport* support = nullptr;
  /// Called without `support`, at the first file that only FFmpeg can judge. It may replace the
  /// process by one that has it.
  std::function<void()> hand_over = {};
};

struct InputRules {
  /// Whether clips count as well as pictures.
  bool clips = false;
  /// Whether an animation is a picture with pages, rather than a clip.
  bool animations_are_pages = false;
  ClipAccess access = {};
  /// Folders that results go to, which are not walked into.
  std::vector<std::filesystem::path> outputs = {};
};

struct FoundInputs {
  std::vector<Input> inputs;
  /// All else that the folders hold.
  std::vector<Record> passed_over;
};

/// Each named file, and the pictures and clips under each named folder in sorted order, once each.
/// libvips and FFmpeg say what a file is. One that neither takes is still an input, and so will
/// fail, if it is named like one.
FoundInputs find_inputs(const std::vector<std::filesystem::path>& arguments,
                        const InputRules& rules = {});

/// The name of a file or folder, even if the path is "." or ends in a slash.
inline std::filesystem::path own_name(const std::filesystem::path& path) {
  return (std::filesystem::absolute(path) / "").lexically_normal().parent_path().filename();
}

}  // namespace facesr
