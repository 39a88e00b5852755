#include "io/codecs/jpeg_file.hpp"

#include <map>
#include <optional>

#include "image/geometry.hpp"
#include "io/bytes.hpp"
#include "io/codecs/libvips.hpp"
#include "io/codecs/tiff_directory.hpp"
#include "io/exif.hpp"
#include "io/glib_string.hpp"
#include "io/iptc.hpp"
#include "io/xmp.hpp"

namespace facesr {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kJpegStart = "\xFF\xD8\xFF";
constexpr std::string_view kMultiPictureBlock = "MPF\0"sv;
constexpr std::string_view kProfileBlock = "ICC_PROFILE\0"sv;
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

/// Puts together what was cut into segments of this name, by the number that each has at `place`.
std::string joined_blocks(const JpegHeader& header, std::string_view name, std::size_t place,
                          std::size_t width, std::size_t contents) {
  std::map<std::uint64_t, std::string_view> parts;
  for (const std::string_view block : header.blocks(name))
    parts[number_at(block, place, width)] = slice(block, contents);
  std::string joined;
  for (const auto& [number, part] : parts) joined += part;
  return joined;
}

double stated_density(const JpegHeader& header) {
  constexpr std::uint64_t kInches = 1, kCentimetres = 2;
  const std::string_view jfif = header.block("JFIF\0"sv);
  const std::uint64_t unit = number_at(jfif, 2, 1);
  const auto density = static_cast<double>(number_at(jfif, 3, 2));
  return unit == kInches ? density / 25.4 : unit == kCentimetres ? density / 10 : 0;
}

Metadata metadata_of(const JpegHeader& header) {
  Metadata metadata;
  metadata.icc = joined_blocks(header, kProfileBlock, 0, 1, 2);
  // The last byte of EXIF's prefix is not always zero.
  metadata.exif = slice(header.block(kExifPrefix.substr(0, 5)), 1);
  for (const std::string_view block : header.blocks(kPhotoshopPrefix))
    metadata.iptc.append(metadata.iptc.empty() ? kPhotoshopPrefix : "").append(block);
  // The properties that did not fit in the XMP segment make a further packet.
  const std::string_view xmp = header.block(kXmpBlock);
  metadata.xmp = std::string(xmp.substr(0, xmp.rfind('>') + 1)) +
                 joined_blocks(header, kXmpExtensionBlock, 36, 4, 40);
  if (!header.comment().empty()) metadata.texts["Comment"] = as_utf8(header.comment());
  return metadata;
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

bool starts_like_jpeg(std::string_view start) { return start.starts_with(kJpegStart.substr(0, 2)); }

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

  const JpegHeader header(bytes);
  const Size size = header.size();
  const int channels = header.channels();
  if (pixel_count(size) == 0) throw CodecError("its header is missing");
  const auto decode = [=] { return decode_jpeg(bytes, size, channels); };
  StoredPicture picture{size, channels, Depth::uint8, decode};
  if (channels != 1 && channels != 3) {
    // libvips converts CMYK, but does not tell damage from harmless irregularities.
    picture = libvips().open({"jpegload_buffer", bytes});
    picture.decode = [decode, converted = std::move(picture.decode)] {
      decode();
      return converted();
    };
  }
  picture.metadata = metadata_of(header);
  if (picture.channels != channels) picture.metadata.icc.clear();
  const Exif exif(picture.metadata.exif);
  picture.orientation = exif.orientation();
  // Editors keep EXIF's resolution true more often than JFIF's.
  if (exif.pixels_per_mm() <= kUnstatedResolution)
    picture.metadata.pixels_per_mm = stated_density(header);
  return picture;
}

void write_jpeg(const ImageView& image, const Metadata& metadata, const Sink& sink,
                const Workers&) {
  Metadata held = metadata;
  held.iptc = iptc_for_jpeg(metadata.iptc);
  libvips().save(image, held, "jpegsave_buffer", "Q=95", sink);
}

}  // namespace facesr
