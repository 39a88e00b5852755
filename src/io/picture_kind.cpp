#include "io/picture_kind.hpp"

#include "base/files.hpp"
#include "facesr/error.hpp"
#include "io/jpeg_file.hpp"
#include "io/mapped_file.hpp"
#include "io/picture_reader.hpp"

namespace facesr {
namespace fs = std::filesystem;
namespace {

/// One page of the file: enough for any signature, and for the header of a recorder's JPEG frame.
constexpr std::size_t kStartBytes = 4096;

/// Only reading to the end of its first picture shows whether a JPEG file holds more. A folder of
/// photographs is spared that: they are named as such, and take under a byte a pixel.
bool may_be_motion_jpeg(const fs::path& path, std::string_view start, const Format& jpeg) {
  if (format_of_name(path) != &jpeg) return true;
  const Size size = JpegHeader(start).size();
  const auto pixels = static_cast<std::uintmax_t>(size.width) * size.height;
  return pixels > 0 && fs::file_size(path) > pixels;
}

}  // namespace

PictureKind picture_kind(const fs::path& path) try {
  if (!fs::is_regular_file(path)) return PictureKind::none;
  const std::string start = read_file(path, kStartBytes);
  const Format* format = format_of_content(start);
  if (format == nullptr) return PictureKind::none;
  const bool moves = format->name == "GIF"
                         ? count_pages(path) > 1
                         : format->name == "JPEG" && may_be_motion_jpeg(path, start, *format) &&
                               is_motion_jpeg(MappedFile(path).bytes());
  return moves ? PictureKind::animation : PictureKind::still;
} catch (const std::runtime_error&) {
  return PictureKind::none;
}

}  // namespace facesr
