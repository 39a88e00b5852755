#include "io/clip.hpp"

#include <glib.h>

#include <algorithm>
#include <array>

namespace facesr {

bool has_video_name(const std::filesystem::path& path) {
  constexpr std::array kExtensions{".mp4",  ".m4v", ".mov", ".mkv", ".webm", ".avi",
                                   ".h264", ".264", ".ts",  ".mts", ".m2ts"};
  return std::ranges::any_of(kExtensions, [&](const char* known) {
    return g_ascii_strcasecmp(path.extension().c_str(), known) == 0;
  });
}

}  // namespace facesr
