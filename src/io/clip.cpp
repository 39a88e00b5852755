#include "io/clip.hpp"

#include <glib.h>

#include <algorithm>

namespace facesr {
namespace {

bool has_extension(const std::filesystem::path& path, std::initializer_list<const char*> known) {
  return std::ranges::any_of(known, [&](const char* extension) {
    return g_ascii_strcasecmp(path.extension().c_str(), extension) == 0;
  });
}

}  // namespace

bool has_video_name(const std::filesystem::path& path) {
  return has_extension(path, {".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi"}) ||
         has_stream_name(path);
}

bool has_stream_name(const std::filesystem::path& path) {
  return has_extension(path, {".h264", ".264", ".ts", ".mts", ".m2ts"});
}

}  // namespace facesr
