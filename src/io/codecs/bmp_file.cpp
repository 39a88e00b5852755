#include "io/bytes.hpp"
#include "io/codecs/libvips.hpp"
#include "io/codecs/strips.hpp"
#include "io/colour.hpp"

namespace facesr {
namespace {

constexpr std::size_t kBmpFileHeaderBytes = 14;
constexpr std::size_t kBmpInfoBytes = 40;

/// From the colour space in a version 4 or 5 header. One that names a profile's file is ignored.
std::string bmp_profile(std::string_view file) {
  constexpr std::size_t kSpaceAt = 56, kCornersAt = 60, kGreenGammaAt = 100, kProfileAt = 112;
  const std::string_view body = slice(file, kBmpFileHeaderBytes);
  const std::string_view header = slice(body, 0, number_at(body, 0, 4, ByteOrder::little));
  const auto word = [&](std::size_t offset) {
    return number_at(header, offset, 4, ByteOrder::little);
  };
  if (slice(header, kSpaceAt, 4) == "DEBM")
    return std::string(slice(body, word(kProfileAt), word(kProfileAt + 4)));

  const bool calibrated = word(kSpaceAt) == 0 && word(kGreenGammaAt) != 0 && word(kCornersAt) != 0;
  if (!calibrated) return {};
  const auto corner = [&](std::size_t index) {
    const auto part = [&](std::size_t axis) {
      return static_cast<double>(word(kCornersAt + 12 * index + 4 * axis));
    };
    const double sum = std::max(1.0, part(0) + part(1) + part(2));
    return Chromaticity{part(0) / sum, part(1) / sum};
  };
  return profile_of({corner(0), corner(1), corner(2), kD65},
                    power_curve(static_cast<double>(word(kGreenGammaAt)) / 65536));
}

/// BMP stores grey as a palette, and ImageMagick gives any palette as RGB.
bool has_grey_palette(std::string_view file) {
  constexpr std::size_t kPixelsAt = 10, kBitsAt = 28;
  const std::size_t header_bytes = number_at(file, kBmpFileHeaderBytes, 4, ByteOrder::little);
  const std::uint64_t bits = number_at(file, kBitsAt, 2, ByteOrder::little);
  std::string_view palette = slice(slice(file, 0, number_at(file, kPixelsAt, 4, ByteOrder::little)),
                                   kBmpFileHeaderBytes + header_bytes);
  if (header_bytes < kBmpInfoBytes || bits == 0 || bits > 8 || palette.empty()) return false;
  for (; palette.size() >= 4; palette.remove_prefix(4)) {
    if (palette[0] != palette[1] || palette[1] != palette[2]) return false;
  }
  return true;
}

}  // namespace

bool starts_like_bmp(std::string_view start) {
  // Text can start "BM" too, but not go on with a header's length.
  const std::uint64_t header_bytes = number_at(start, kBmpFileHeaderBytes, 4, ByteOrder::little);
  return start.starts_with("BM") && header_bytes > 0 && header_bytes < 256;
}

StoredPicture open_bmp(std::string_view file, std::optional<int> page) {
  choose_page(page, 1);
  StoredPicture picture =
      libvips().open({.loader = "magickload_buffer", .file = file, .grey = has_grey_palette(file)});
  picture.metadata.icc = bmp_profile(file);
  return picture;
}

/// Through ImageMagick, this would take four times the picture's memory.
void write_bmp(const ImageView& image, const Metadata&, const Sink& sink, const Workers&) {
  const auto little = [](std::uint64_t value, std::size_t width = 4) {
    return bytes_of(value, width, ByteOrder::little);
  };
  const bool grey = image.channels() == 1;
  std::string palette;
  for (int level = 0; grey && level < 256; ++level) palette += little(level * 0x010101);
  const std::size_t row_bytes = rounded_up(row_of(image, 0).size(), 4);
  const std::size_t pixel_bytes = row_bytes * image.height();
  const std::size_t start = kBmpFileHeaderBytes + kBmpInfoBytes + palette.size();
  constexpr int kPlanes = 1, kUncompressed = 0, kPixelsPerMetre = 2835;

  BufferedSink out(sink);
  out.write("BM" + little(start + pixel_bytes) + little(0) + little(start));
  out.write(little(kBmpInfoBytes) + little(image.width()) + little(image.height()) +
            little(kPlanes, 2) + little(8 * image.channels(), 2) + little(kUncompressed) +
            little(pixel_bytes) + little(kPixelsPerMetre) + little(kPixelsPerMetre) +
            little(palette.size() / 4) + little(0) + palette);
  for (int y = image.height() - 1; y >= 0; --y) {
    std::string row(row_of(image, y));
    for (std::size_t i = 0; !grey && i < row.size(); i += 3) std::swap(row[i], row[i + 2]);
    row.resize(row_bytes);
    out.write(row);
  }
  out.finish();
}

}  // namespace facesr
