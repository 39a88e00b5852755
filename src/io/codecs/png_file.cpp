// All of a PNG file but its pixels.

#include <cmath>
#include <map>

#include "io/bytes.hpp"
#include "io/codecs/deflate.hpp"
#include "io/codecs/png_decoder.hpp"
#include "io/colour.hpp"
#include "io/exif.hpp"
#include "io/glib_string.hpp"

namespace facesr {
namespace {

/// The text that a file may unpack to, in all. It is more than any editor writes.
constexpr std::size_t kMostTextBytes = 32 << 20;
constexpr std::uint64_t kMetres = 1;

struct PngChunk {
  std::string_view whole;

  std::string_view type() const { return slice(whole, 4, 4); }
  std::string_view data() const { return slice(whole, 8, number_at(whole, 0, 4)); }
};

/// Every chunk but the pixels.
std::vector<PngChunk> side_chunks(std::string_view file) {
  constexpr std::size_t kSignatureLength = 8, kFraming = 12;
  std::vector<PngChunk> chunks;
  bool pixels_begun = false;
  for (std::string_view rest = slice(file, kSignatureLength); !rest.empty();) {
    const std::size_t length = kFraming + number_at(rest, 0, 4);
    const PngChunk next{slice(rest, 0, length)};
    pixels_begun = pixels_begun || next.type() == "IDAT";
    if (next.whole.size() < length && !pixels_begun) throw CodecError("it ends before its pixels");
    if (next.whole.size() < length || next.type() == "IEND") break;
    if (next.type() != "IDAT") chunks.push_back(next);
    rest.remove_prefix(length);
  }
  return chunks;
}

PngChunk first_chunk(const std::vector<PngChunk>& chunks, std::string_view type) {
  const auto found = std::ranges::find(chunks, type, &PngChunk::type);
  return found != chunks.end() ? *found : PngChunk{};
}

/// In the standard's order of precedence: cICP, a profile, sRGB, and then gAMA with cHRM.
void read_png_colour(const std::vector<PngChunk>& chunks, Metadata& metadata) {
  const PngChunk points = first_chunk(chunks, "cICP"), srgb = first_chunk(chunks, "sRGB"),
                 gamma = first_chunk(chunks, "gAMA"), corners = first_chunk(chunks, "cHRM");
  const auto fraction = [](const PngChunk& chunk, int index) {
    return static_cast<double>(number_at(chunk.data(), 4 * index, 4)) / 100'000;
  };
  if (points.data().size() == 4) {
    const auto byte = [&](int index) {
      return static_cast<int>(number_at(points.data(), index, 1));
    };
    metadata.icc = profile_of(
        CodePoints{.primaries = byte(0), .transfer = byte(1), .full_range = byte(3) != 0});
    metadata.png_colour_chunks = points.whole;
  } else if (!metadata.icc.empty()) {
    return;
  } else if (!srgb.whole.empty()) {
    metadata.png_colour_chunks = srgb.whole;
  } else if (!gamma.whole.empty() || !corners.whole.empty()) {
    const auto corner = [&](int index) {
      return Chromaticity{fraction(corners, 2 * index), fraction(corners, 2 * index + 1)};
    };
    const Primaries stated{
        .red = corner(1), .green = corner(2), .blue = corner(3), .white = corner(0)};
    // Writers give a gamma of 1/2.2 to mean sRGB.
    const double encoding = fraction(gamma, 0);
    const bool usual = encoding == 0 || std::abs(2.2 * encoding - 1) < 0.01;
    metadata.icc = profile_of(stated.white.y > 0 ? stated : kSrgbPrimaries,
                              usual ? srgb_curve : power_curve(1 / encoding));
    metadata.png_colour_chunks.append(gamma.whole).append(corners.whole);
  }
}

std::string_view after(std::string_view text, char separator) {
  const std::size_t at = text.find(separator);
  return at == text.npos ? std::string_view() : text.substr(at + 1);
}

/// Empty for a chunk of another type.
std::string text_in(const PngChunk& chunk, std::size_t limit) {
  const std::string_view rest = after(chunk.data(), '\0');
  if (chunk.type() == "tEXt") return std::string(rest);
  if (chunk.type() == "zTXt") return inflated(slice(rest, 1), limit);
  if (chunk.type() != "iTXt") return {};
  const std::string_view text = after(after(slice(rest, 2), '\0'), '\0');
  return number_at(rest, 0, 1) != 0 ? inflated(text, limit) : std::string(text);
}

/// ImageMagick and GIMP store a block as text: a line each for its name and length, and then hex.
std::string raw_profile(std::string_view text) {
  std::string block;
  int high = -1;
  for (const char letter : after(after(slice(text, 1), '\n'), '\n')) {
    const int digit = g_ascii_xdigit_value(letter);
    if (digit < 0) continue;
    if (high >= 0) block += static_cast<char>(16 * high + digit);
    high = high >= 0 ? -1 : digit;
  }
  return block;
}

void read_png_texts(const std::vector<PngChunk>& chunks, Metadata& metadata) {
  constexpr std::string_view kRawProfile = "Raw profile type ";
  const std::map<std::string_view, std::string*> blocks{
      {"exif", &metadata.exif}, {"APP1", &metadata.exif}, {"iptc", &metadata.iptc},
      {"8bim", &metadata.iptc}, {"xmp", &metadata.xmp},   {"icc", &metadata.icc},
      {"icm", &metadata.icc}};
  std::size_t room = kMostTextBytes;
  for (const PngChunk& chunk : chunks) {
    const std::string text = text_in(chunk, room);
    // One that fails to unpack spends room too, so that many of them cannot take long.
    room -= std::min(room, text.empty() && chunk.type().ends_with("TXt") ? room / 8 : text.size());
    const std::string_view keyword = chunk.data().substr(0, chunk.data().find('\0'));
    if (text.empty() || keyword.empty()) continue;
    if (keyword == "XML:com.adobe.xmp") {
      metadata.xmp = text;
    } else if (keyword.starts_with(kRawProfile)) {
      const auto block = blocks.find(keyword.substr(kRawProfile.size()));
      if (block != blocks.end() && block->second->empty()) *block->second = raw_profile(text);
    } else {
      metadata.texts.emplace(keyword, as_utf8(text));
    }
  }
}

}  // namespace

StoredPicture open_png(std::string_view file, std::optional<int> page) {
  const std::vector<PngChunk> chunks = side_chunks(file);
  StoredPicture picture = pixels_of_png(file);
  if (const int frames = static_cast<int>(number_at(first_chunk(chunks, "acTL").data(), 0, 4));
      frames > 1)
    require_first_frame(page, frames);
  choose_page(page, 1);

  Metadata& metadata = picture.metadata;
  metadata.exif = first_chunk(chunks, "eXIf").data();
  metadata.icc =
      inflated(slice(after(first_chunk(chunks, "iCCP").data(), '\0'), 1), kMostTextBytes);
  if (const std::string_view density = first_chunk(chunks, "pHYs").data();
      number_at(density, 8, 1) == kMetres)
    metadata.pixels_per_mm = static_cast<double>(number_at(density, 0, 4)) / 1000;
  read_png_texts(chunks, metadata);
  read_png_colour(chunks, metadata);
  picture.orientation = Exif(metadata.exif).orientation();
  return picture;
}

}  // namespace facesr
