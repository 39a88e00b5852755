#include "io/codecs/jpeg_file.hpp"

#include <map>
#include <optional>

#include "io/bytes.hpp"
#include "io/codecs/tiff_directory.hpp"
#include "io/codecs/vips_codec.hpp"
#include "io/glib_string.hpp"
#include "io/xmp.hpp"

namespace facesr {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kJpegStart = "\xFF\xD8\xFF";
constexpr std::string_view kMultiPictureBlock = "MPF\0"sv;
constexpr std::string_view kXmpBlock = "http://ns.adobe.com/xap/1.0/\0"sv;
constexpr std::string_view kXmpExtensionBlock = "http://ns.adobe.com/xmp/extension/\0"sv;
constexpr std::string_view kGainMapBlock = "urn:iso:std:iso:ts:21496:-1\0"sv;
constexpr int kCommentSegment = 0xFE;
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

/// Whether a listed picture of no stated type is a view in its own right. A phone's depth map, gain
/// map or matte is grey, has another size, or says what it is.
bool is_another_view(const JpegHeader& other, const JpegHeader& first) {
  const auto is_map = [](const JpegHeader& header) {
    return !header.block(kGainMapBlock).empty() ||
           std::ranges::any_of(Xmp(header.block(kXmpBlock)).names(), [](const std::string& name) {
             return name.starts_with("hdrgm:") || name.starts_with("HDRGainMap:") ||
                    name.starts_with("apdi:") || name.starts_with("GDepth:") ||
                    name.starts_with("Device:") || name.starts_with("Container:");
           });
  };
  return other.size() == first.size() && other.channels() == first.channels() && !is_map(other) &&
         !is_map(first);
}

/// The views after the first in a Multi-Picture index (CIPA DC-007), without previews and maps.
std::vector<std::string_view> listed_views(std::string_view file, const JpegHeader& first) {
  constexpr int kEntriesTag = 0xB002;
  constexpr std::size_t kEntryBytes = 16;
  constexpr std::uint64_t kUntyped = 0, kViewClass = 2, kPrimaryClass = 3;
  const std::string_view index = first.block(kMultiPictureBlock);
  if (index.empty()) return {};
  const TiffDirectory directory(index);
  const std::string_view entries = directory.bytes(kEntriesTag);
  std::vector<std::string_view> views;
  for (std::size_t at = kEntryBytes; at + kEntryBytes <= entries.size(); at += kEntryBytes) {
    const auto word = [&](int number) {
      return number_at(entries, at + 4 * number, 4, directory.order());
    };
    const std::uint64_t kind = word(0) >> 16 & 0xFF;
    const std::string_view picture = slice(file, index.data() - file.data() + word(2), word(1));
    // Editors drop the other pictures and leave the index.
    if (!picture.starts_with(kJpegStart)) continue;
    if (kind == kViewClass || kind == kPrimaryClass ||
        (kind == kUntyped && is_another_view(JpegHeader(picture), first)))
      views.push_back(picture);
  }
  return views;
}

/// The frames after the first, if the file is Motion JPEG, up to `most` of them.
std::vector<std::string_view> following_frames(std::string_view file, const JpegHeader& first,
                                               std::size_t most) {
  // Phones too append pictures, but list them in one of these.
  if (!first.block(kMultiPictureBlock).empty() || !first.block(kXmpBlock).empty()) return {};
  std::vector<std::string_view> frames;
  while (frames.size() < most && !(file = following_picture(file)).empty() &&
         JpegHeader(file).size() == first.size())
    frames.push_back(file);
  return frames;
}

/// The properties that did not fit in the XMP segment, as a further packet.
std::string extended_xmp(const JpegHeader& header) {
  constexpr std::size_t kOffsetAt = 36, kPartAt = 40;
  std::map<std::uint64_t, std::string_view> parts;
  for (const std::string_view block : header.blocks(kXmpExtensionBlock))
    parts[number_at(block, kOffsetAt, 4)] = slice(block, kPartAt);
  std::string packet;
  for (const auto& [offset, part] : parts) packet += part;
  return packet;
}

}  // namespace

JpegHeader::JpegHeader(std::string_view bytes) {
  while (const std::optional<Segment> segment = next_segment(bytes)) {
    const auto& [marker, payload] = *segment;
    if (marker == kStartOfScan || marker == kEndOfImage) break;
    if (marker >= 0xE0 && marker <= 0xEF) application_segments_.push_back(payload);
    if (marker == kCommentSegment) comment_ += payload.substr(0, payload.find('\0'));
    if (starts_frame(marker)) {
      size_ = {static_cast<int>(number_at(payload, 3, 2)),
               static_cast<int>(number_at(payload, 1, 2))};
      channels_ = static_cast<int>(number_at(payload, 5, 1));
    }
  }
}

std::vector<std::string_view> JpegHeader::blocks(std::string_view name) const {
  std::vector<std::string_view> found;
  for (const std::string_view segment : application_segments_) {
    if (segment.starts_with(name)) found.push_back(segment.substr(name.size()));
  }
  return found;
}

std::string_view JpegHeader::block(std::string_view name) const {
  const std::vector<std::string_view> found = blocks(name);
  return found.empty() ? std::string_view() : found[0];
}

bool is_motion_jpeg(std::string_view file) {
  return !following_frames(file, JpegHeader(file), 1).empty();
}

StoredPicture open_jpeg(std::string_view file, std::optional<int> page) {
  std::string_view bytes = file;
  if (page != 0) {
    const JpegHeader first(file);
    std::vector<std::string_view> pages = listed_views(file, first);
    if (pages.empty()) pages = following_frames(file, first, file.size());
    pages.insert(pages.begin(), file);
    bytes = pages[choose_page(page, static_cast<int>(pages.size()))];
  }

  const vips::VImage header = load_header("jpegload_buffer", bytes);
  StoredPicture picture = stored_in(header);
  const auto decode = [bytes, size = picture.size, channels = header.bands()] {
    return decode_jpeg(bytes, size, channels);
  };
  if (header.bands() == picture.channels) {
    picture.decode = decode;
  } else {
    // libvips converts CMYK, but does not tell damage from harmless irregularities.
    picture.decode = [decode, converted = std::move(picture.decode)] {
      decode();
      return converted();
    };
  }

  const JpegHeader segments(bytes);
  const std::string_view xmp = segments.block(kXmpBlock);
  picture.metadata.xmp = std::string(xmp.substr(0, xmp.rfind('>') + 1)) + extended_xmp(segments);
  if (!segments.comment().empty()) picture.metadata.texts["Comment"] = as_utf8(segments.comment());
  return picture;
}

void write_jpeg(const ImageView& image, const Metadata& metadata, const Sink& sink,
                const Workers&) {
  save_with_vips(as_vips(image, metadata), "jpegsave_buffer", "Q=95", sink);
}

}  // namespace facesr
