#include "io/picture_kind.hpp"

#include "base/files.hpp"
#include "io/codecs/jpeg_file.hpp"
#include "io/formats.hpp"
#include "io/mapped_file.hpp"

namespace facesr {
namespace fs = std::filesystem;
namespace {

/// Only reading to the end of its first picture shows whether a JPEG file holds more. A folder of
/// photographs is spared that: they are named as such, and take under a byte a pixel.
bool may_be_motion_jpeg(const fs::path& path, std::string_view start, const Format& jpeg) {
  if (format_of_name(path) != &jpeg) return true;
  const Size size = JpegHeader(start).size();
  const auto pixels = static_cast<std::uintmax_t>(size.width) * size.height;
  return pixels > 0 && fs::file_size(path) > pixels;
}

bool is_animation(const fs::path& path, std::string_view start, const Format& format) {
  if (format.name == "GIF") return is_animated_gif(MappedFile(path).bytes());
  return format.name == "JPEG" && may_be_motion_jpeg(path, start, format) &&
         is_motion_jpeg(MappedFile(path).bytes());
}

}  // namespace

PictureKind picture_kind(const fs::path& path) try {
  if (!fs::is_regular_file(path)) return PictureKind::none;
  const std::string start = read_file(path, kSignatureBytes);
  if (const Format* format = format_of_content(start))
    return is_animation(path, start, *format) ? PictureKind::animation : PictureKind::still;
  if (is_camera_raw(start)) return PictureKind::still;
  return unsupported_format(start).empty() ? PictureKind::none : PictureKind::unsupported;
} catch (const std::runtime_error&) {
  return PictureKind::none;
}

}  // namespace facesr
