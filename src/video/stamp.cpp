#include "video/stamp.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <isa-l/crc64.h>

#include "io/mapped_file.hpp"
#include "video/input.hpp"

namespace facesr {
namespace {

constexpr std::string_view kStampPrefix = "facesr:";
constexpr std::size_t kChecksumDigits = 16;
/// A file is gone through in parts, so that it need not be in memory whole.
constexpr std::size_t kPartBytes = 4 << 20;

std::string comment_before_checksum(std::string_view stamp) {
  return fmt::format("{}{} ", kStampPrefix, stamp);
}

/// Where the checksum goes.
std::optional<std::size_t> find_checksum(const MappedFile& file, std::string_view stamp) {
  const std::string_view bytes = file.bytes();
  const std::string lead = comment_before_checksum(stamp);
  for (std::size_t part = 0; part < bytes.size(); part += kPartBytes, file.release_pages()) {
    const std::size_t found = bytes.substr(part, kPartBytes + lead.size()).find(lead);
    if (found != bytes.npos && part + found + lead.size() + kChecksumDigits <= bytes.size())
      return part + found + lead.size();
  }
  return std::nullopt;
}

std::string checksum_around(const MappedFile& file, std::size_t position) {
  std::uint64_t checksum = 0;
  for (std::string_view bytes :
       {file.bytes().substr(0, position), file.bytes().substr(position + kChecksumDigits)}) {
    for (; !bytes.empty(); file.release_pages()) {
      const std::size_t size = std::min(bytes.size(), kPartBytes);
      checksum =
          crc64_ecma_refl(checksum, reinterpret_cast<const unsigned char*>(bytes.data()), size);
      bytes.remove_prefix(size);
    }
  }
  return fmt::format("{:0{}x}", checksum, kChecksumDigits);
}

void write_text(AVIOContext& file, std::string_view text) {
  avio_write(&file, reinterpret_cast<const unsigned char*>(text.data()),
             static_cast<int>(text.size()));
}

}  // namespace

std::string read_clip_stamp(const std::filesystem::path& path) try {
  const av::Input input(path);
  const char* tag = av::tag(input->metadata, "comment");
  const std::string_view comment = tag != nullptr ? tag : "";
  if (!comment.starts_with(kStampPrefix)) return {};
  return std::string(comment.substr(0, comment.find(' ')).substr(kStampPrefix.size()));
} catch (const Error&) {
  return {};
}

std::string unsealed_comment(std::string_view stamp) {
  return comment_before_checksum(stamp) + std::string(kChecksumDigits, '-');
}

void add_gif_comment(AVIOContext& file, std::string_view comment) {
  constexpr std::string_view kIntroducer = "\x21\xFE";
  constexpr char kTrailer = ';';
  avio_seek(&file, -1, SEEK_CUR);
  write_text(file, kIntroducer);
  avio_w8(&file, static_cast<int>(comment.size()));
  write_text(file, comment);
  avio_w8(&file, 0);
  avio_w8(&file, kTrailer);
}

void restamp(const std::filesystem::path& path, AVIOContext& file, std::string_view provisional,
             std::string_view stamp) {
  avio_flush(&file);
  const std::optional<std::size_t> position = find_checksum(MappedFile(path), provisional);
  if (!position) return;
  avio_seek(&file, static_cast<std::int64_t>(*position - provisional.size() - 1), SEEK_SET);
  write_text(file, stamp);
}

void seal(const std::filesystem::path& path, AVIOContext& file, std::string_view stamp) {
  avio_flush(&file);
  const MappedFile written(path);
  const std::optional<std::size_t> position = find_checksum(written, stamp);
  if (!position) return;
  avio_seek(&file, static_cast<std::int64_t>(*position), SEEK_SET);
  write_text(file, checksum_around(written, *position));
}

bool is_sealed(const std::filesystem::path& path) {
  const MappedFile file(path);
  const std::optional<std::size_t> position = find_checksum(file, read_clip_stamp(path));
  return position &&
         file.bytes().substr(*position, kChecksumDigits) == checksum_around(file, *position);
}

}  // namespace facesr
