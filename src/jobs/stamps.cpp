#include "jobs/stamps.hpp"

#include <endian.h>
#include <isa-l/crc.h>

#include <cstring>

#include "base/fail.hpp"
#include "base/sha256.hpp"
#include "io/mapped_file.hpp"
#include "io/picture_reader.hpp"
#include "jobs/result_names.hpp"

namespace facesr {
namespace {

/// Enough of the input's hash to tell it from its neighbours.
constexpr std::size_t kSourceDigits = 16;

std::string origin_of(std::string_view command, std::string_view input_sha256) {
  return fmt::format("{}:{}:", command, input_sha256.substr(0, kSourceDigits));
}

/// A result's name is facesr's own choice, so it can be believed. Only a moving GIF has a stamp.
bool is_clip_result(const std::filesystem::path& path, const VideoSupport* video_support) {
  return video_support != nullptr && can_hold_a_clip(path);
}

/// A PNG's checksums cover all of it, and are far quicker to check than it is to decode.
bool checksums_hold(std::string_view png) {
  constexpr std::size_t kSignature = 8;
  constexpr std::size_t kField = 4;  // A chunk is its length, type, data and checksum.
  const auto field_at = [&](std::size_t offset) {
    std::uint32_t value = 0;
    std::memcpy(&value, png.data() + offset, kField);
    return be32toh(value);
  };
  for (std::size_t at = kSignature; at + 3 * kField <= png.size();) {
    const std::size_t end = at + 2 * kField + field_at(at);
    if (end + kField > png.size()) return false;
    const std::string_view chunk = png.substr(at + kField, end - at - kField);
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(chunk.data());
    if (crc32_gzip_refl(0, bytes, chunk.size()) != field_at(end)) return false;
    if (chunk == "IEND") return true;
    at = end + kField;
  }
  return false;
}

}  // namespace

Stamp::Stamp(std::string_view command, std::string_view input_sha256, std::string_view recipe)
    : text_(origin_of(command, input_sha256) + sha256(fmt::format("{}{}", input_sha256, recipe))) {}

Stamp Stamp::of_file(const std::filesystem::path& path, const VideoSupport* video_support) {
  Stamp stamp;
  stamp.text_ =
      is_clip_result(path, video_support) ? video_support->read_stamp(path) : read_stamp(path);
  return stamp;
}

bool Stamp::is_from(std::string_view command) const {
  return text_.starts_with(fmt::format("{}:", command));
}

bool Stamp::is_from(std::string_view command, std::string_view input_sha256) const {
  return text_.starts_with(origin_of(command, input_sha256));
}

bool Stamp::names_no_command() const { return !text_.empty() && !text_.contains(':'); }

bool is_whole_result(const std::filesystem::path& path, const VideoSupport* video_support) try {
  if (is_clip_result(path, video_support)) return video_support->is_whole_result(path);
  if (format_of_name(path) == &format_named("png")) return checksums_hold(MappedFile(path).bytes());
  return !PictureReader(path, 0).decode().empty();
} catch (const Error&) {
  return false;
}

}  // namespace facesr
