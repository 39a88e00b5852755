#include "io/jpeg_file.hpp"

#include <optional>

#include "io/bytes.hpp"

namespace facesr {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kJpegStart = "\xFF\xD8\xFF";
constexpr std::string_view kMultiPictureBlock = "MPF\0"sv;
constexpr std::string_view kXmpBlock = "http://ns.adobe.com/xap/1.0/\0"sv;
constexpr int kEndOfImage = 0xD9;
constexpr int kStartOfScan = 0xDA;

struct Segment {
  int marker;
  std::string_view payload;
};

/// Takes the next segment off `rest`, passing over coded data, restart markers and stray bytes.
std::optional<Segment> next_segment(std::string_view& rest) {
  for (std::size_t at = 0; (at = rest.find('\xFF', at)) != rest.npos; ++at) {
    const int marker = static_cast<int>(number_at(rest, at + 1, 1));
    if (marker < 0xC0 || marker == 0xFF || (marker >= 0xD0 && marker <= 0xD8)) continue;
    const std::size_t length = marker == kEndOfImage ? 0 : number_at(rest, at + 2, 2);
    const std::string_view payload = slice(slice(rest, at + 2, length), 2);
    rest = slice(rest, at + 2 + length);
    return Segment{marker, payload};
  }
  rest = {};
  return std::nullopt;
}

bool starts_frame(int marker) {
  return marker <= 0xCF && marker != 0xC4 && marker != 0xC8 && marker != 0xCC;
}

/// From the picture that follows the first; empty if none does. Recorders pad between frames.
std::string_view following_picture(std::string_view rest) {
  for (auto segment = next_segment(rest); segment && segment->marker != kEndOfImage;)
    segment = next_segment(rest);
  const std::size_t start = rest.find_first_not_of("\0\xFF\r\n"sv);
  rest = slice(rest, start - 1);
  return rest.starts_with(kJpegStart) ? rest : std::string_view();
}

}  // namespace

JpegHeader::JpegHeader(std::string_view bytes) {
  while (const std::optional<Segment> segment = next_segment(bytes)) {
    const auto& [marker, payload] = *segment;
    if (marker == kStartOfScan || marker == kEndOfImage) break;
    if (marker >= 0xE0 && marker <= 0xEF) application_segments_.push_back(payload);
    if (starts_frame(marker)) {
      size_ = {static_cast<int>(number_at(payload, 3, 2)),
               static_cast<int>(number_at(payload, 1, 2))};
      channels_ = static_cast<int>(number_at(payload, 5, 1));
    }
  }
}

std::string_view JpegHeader::block(std::string_view name) const {
  for (const std::string_view segment : application_segments_) {
    if (segment.starts_with(name)) return segment.substr(name.size());
  }
  return {};
}

bool is_motion_jpeg(std::string_view file) {
  const JpegHeader first(file);
  if (!first.block(kMultiPictureBlock).empty() || !first.block(kXmpBlock).empty()) return false;
  const std::string_view next = following_picture(file);
  return !next.empty() && JpegHeader(next).size() == first.size();
}

}  // namespace facesr
