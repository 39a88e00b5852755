#include "io/clip.hpp"

#include <glib.h>

#include <algorithm>
#include <array>

#include "base/files.hpp"
#include "facesr/error.hpp"
#include "io/picture_reader.hpp"

namespace facesr {
namespace {

using namespace std::string_view_literals;

bool starts_like_video(std::string_view start) {
  if (start.size() < 12) return false;
  const auto is_brand = [&](std::string_view brand) { return start.substr(8).starts_with(brand); };
  const bool mp4 =
      start.substr(4, 4) == "ftyp" &&
      std::ranges::any_of(std::array{"iso", "mp4", "qt  ", "avc1", "M4V", "3gp"}, is_brand);
  const bool raw_h264 = start.starts_with("\0\0\0\1"sv) && (start[4] & 0x9F) == 7;
  return mp4 || raw_h264 || start.starts_with("\x1A\x45\xDF\xA3") ||
         (start.starts_with("RIFF") && is_brand("AVI "));
}

}  // namespace

bool has_video_name(const std::filesystem::path& path) {
  constexpr std::array kExtensions{".mp4", ".m4v",  ".mov", ".mkv", ".webm",
                                   ".avi", ".h264", ".264", ".mts", ".m2ts"};
  return std::ranges::any_of(kExtensions, [&](const char* known) {
    return g_ascii_strcasecmp(path.extension().c_str(), known) == 0;
  });
}

bool is_video(const std::filesystem::path& path) try {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(path, absent)) return false;
  const std::string start = read_file(path, kSignatureBytes);
  if (const Format* picture = format_of_content(start))
    return picture->name == "GIF" && count_pages(path) > 1;
  return starts_like_video(start) || has_video_name(path);
} catch (const Error&) {
  return has_video_name(path);
}

}  // namespace facesr
