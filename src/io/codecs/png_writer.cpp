// Results are sixteen times their inputs, and libvips would spend longer on them than the network
// does. This compresses strips in parallel.

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <zlib.h>

#include <cmath>
#include <cstring>
#include <utility>
#include <vector>

#include "io/bytes.hpp"
#include "io/codecs/deflate.hpp"
#include "io/codecs/strips.hpp"
#include "io/exif.hpp"

namespace facesr {
namespace {

using namespace std::string_literals;
using Bytes = std::vector<std::uint8_t>;

std::string big_endian(std::uint32_t value) { return bytes_of(value, 4); }

std::string chunk(std::string_view type, std::string_view data) {
  std::string bytes = big_endian(data.size()).append(type).append(data);
  return bytes += big_endian(crc32_gzip_refl(0, reinterpret_cast<const std::uint8_t*>(&bytes[4]),
                                             bytes.size() - 4));
}

/// Uncompressed UTF-8, in no stated language.
std::string text_chunk(const std::string& keyword, const std::string& text) {
  return chunk("iTXt", keyword + "\0\0\0\0\0"s + text);
}

/// PNG's Paeth filter, written without branches so that it vectorises.
void paeth_filter(const std::uint8_t* __restrict row, const std::uint8_t* __restrict above,
                  std::size_t length, std::size_t pixel, std::uint8_t* __restrict out) {
  const auto distance = [](std::int16_t value) {
    return std::max<std::int16_t>(value, static_cast<std::int16_t>(-value));
  };
  for (std::size_t i = 0; i < pixel; ++i) out[i] = row[i] - above[i];
  for (std::size_t i = pixel; i < length; ++i) {
    const std::int16_t left = row[i - pixel], up = above[i], corner = above[i - pixel];
    const auto rise = static_cast<std::int16_t>(up - corner),
               run = static_cast<std::int16_t>(left - corner);
    const std::int16_t to_left = distance(rise), to_up = distance(run);
    const std::int16_t to_corner = distance(static_cast<std::int16_t>(rise + run));
    const std::int16_t other = to_up <= to_corner ? up : corner;
    out[i] = row[i] - (to_left <= std::min(to_up, to_corner) ? left : other);
  }
}

struct PngStrip {
  std::string chunk;
  std::uint32_t adler;
  std::size_t length;
};

PngStrip encode_strip(const ImageView& image, int top, int bottom) {
  const std::size_t pixel = image.strides().pixel;
  const std::size_t row_bytes = pixel * image.width();
  const auto read_row = [&](int y, Bytes& out) {
    std::memcpy(out.data(), image.data() + y * image.strides().row, row_bytes);
    if (image.depth() == Depth::uint16) {
      for (std::size_t i = 0; i < row_bytes; i += 2) std::swap(out[i], out[i + 1]);
    }
  };
  Bytes above(row_bytes);
  Bytes row(row_bytes);
  if (top > 0) read_row(top - 1, above);
  Bytes filtered((row_bytes + 1) * (bottom - top));
  for (int y = top; y < bottom; ++y, row.swap(above)) {
    read_row(y, row);
    std::uint8_t* out = &filtered[(y - top) * (row_bytes + 1)];
    *out = 4;
    paeth_filter(row.data(), above.data(), row_bytes, pixel, out + 1);
  }
  const std::string zlib_header = top == 0 ? "\x78\x01" : "";
  return {chunk("IDAT", zlib_header + deflate_blocks(filtered, bottom == image.height())),
          isal_adler32(1, filtered.data(), filtered.size()), filtered.size()};
}

std::string header_chunks(const ImageView& image, const Metadata& metadata) {
  const char colour_type =
      static_cast<char>((image.channels() >= 3 ? 2 : 0) | (image.has_alpha() ? 4 : 0));
  const char bits = static_cast<char>(8 * bytes_per_sample(image.depth()));
  std::string bytes =
      "\x89PNG\r\n\x1A\n" + chunk("IHDR", big_endian(image.width()) + big_endian(image.height()) +
                                              bits + colour_type + "\0\0\0"s);
  if (!metadata.icc.empty()) {
    bytes += chunk("iCCP", "icc\0\0"s + zlib_stream(metadata.icc));
  }
  bytes += metadata.png_colour_chunks;
  if (metadata.pixels_per_mm > 0) {
    const std::string per_metre = big_endian(std::lround(1000 * metadata.pixels_per_mm));
    bytes += chunk("pHYs", per_metre + per_metre + '\1');
  }
  if (!metadata.exif.empty()) bytes += chunk("eXIf", metadata.exif.substr(kExifPrefix.size()));
  if (!metadata.xmp.empty()) bytes += text_chunk("XML:com.adobe.xmp", metadata.xmp);
  for (const auto& [keyword, text] : metadata.texts) bytes += text_chunk(keyword, text);
  return bytes;
}

}  // namespace

void write_png(const ImageView& image, const Metadata& metadata, const Sink& sink,
               const Workers& workers) {
  BufferedSink out(sink);
  out.write(header_chunks(image, metadata));
  uLong adler = 1;
  Strips(image).encode(
      workers, [&](int top, int bottom) { return encode_strip(image, top, bottom); },
      [&](const PngStrip& strip) {
        out.write(strip.chunk);
        adler = adler32_combine(adler, strip.adler, static_cast<z_off_t>(strip.length));
      });
  out.finish(chunk("IDAT", big_endian(adler)) + chunk("IEND", ""));
}

}  // namespace facesr
