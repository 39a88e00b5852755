#include "io/formats.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "base/fail.hpp"
#include "io/codecs/libvips.hpp"

namespace facesr {
namespace {

/// Asks the libvips loader named by `Loader`, and only that one: libvips' own search goes on to
/// ImageMagick, whose scripts and drawings open other files.
template <const char* Loader>
bool libvips_takes(std::string_view start) {
  return libvips().takes(Loader, start);
}

constexpr char kWebpSniffer[] = "webpload_buffer";
constexpr char kGifSniffer[] = "gifload_buffer";

/// libvips leaves out a larger block, to stay within a JPEG segment's 64 KB.
constexpr std::size_t kJpegBlockBytes = 60'000;

const std::vector<Format>& formats() {
  // JPEG and PNG come first, and are read without loading libvips. It cannot tell some others from
  // a file's start: it needs a TIFF file's directory, misses AVIF sequences, has no BMP loader of
  // its own, and takes any text that starts "P1" for PNM.
  // clang-format off
  static const std::vector<Format> table{
      {.name = "JPEG", .extensions = {".jpg", ".jpeg", ".jpe", ".jfif"},
       .matches = starts_like_jpeg, .open = open_jpeg, .write = write_jpeg,
       .max_side = 65500, .grey = true, .metadata = true, .iptc = true, .block_bytes = kJpegBlockBytes},
      {.name = "PNG", .extensions = {".png"},
       .matches = starts_like_png, .open = open_png, .write = write_png,
       .bits = 16, .alpha = true, .grey = true, .metadata = true, .texts = true},
      {.name = "TIFF", .extensions = {".tif", ".tiff"},
       .matches = starts_like_tiff, .open = open_tiff, .write = write_tiff,
       .bits = 32, .alpha = true, .grey = true, .metadata = true, .iptc = true},
      {.name = "WebP", .extensions = {".webp"},
       .matches = libvips_takes<kWebpSniffer>, .open = open_webp, .write = write_webp,
       .max_side = 16383, .alpha = true, .metadata = true},
      {.name = "AVIF", .extensions = {".avif"},
       .matches = starts_like_avif, .open = open_heif, .write = write_avif,
       .max_side = 16384, .bits = 12, .alpha = true, .metadata = true},
      {.name = "HEIC", .extensions = {".heic", ".heif"},
       .matches = starts_like_heif, .open = open_heif, .write = write_heic,
       .max_side = 16384, .bits = 12, .alpha = true, .metadata = true},
      {.name = "BMP", .extensions = {".bmp"},
       .matches = starts_like_bmp, .open = open_bmp, .write = write_bmp,
       .max_side = 16000, .grey = true},
      {.name = "GIF", .extensions = {".gif"},
       .matches = libvips_takes<kGifSniffer>, .open = open_gif, .write = write_gif,
       .max_side = 65535, .grey = true},
      {.name = "PNM", .extensions = {".pnm", ".ppm", ".pgm", ".pbm"},
       .matches = starts_like_pnm, .open = open_pnm, .write = write_pnm,
       .bits = 16, .grey = true}};
  // clang-format on
  return table;
}

const Format* format_of_extension(std::string extension) {
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  for (const Format& format : formats()) {
    if (std::ranges::contains(format.extensions, extension)) return &format;
  }
  return nullptr;
}

}  // namespace

const Format* format_of_content(std::string_view start) {
  for (const Format& format : formats()) {
    if (format.matches(start.substr(0, kSignatureBytes))) return &format;
  }
  return nullptr;
}

std::string_view unsupported_format(std::string_view start) {
  // libvips marks these loaders as unfit for untrusted files, and a drawing can name other files.
  constexpr std::array kLoaders{
      std::pair("SVG", "svgload_buffer"), std::pair("PDF", "pdfload_buffer"),
      std::pair("JPEG XL", "jxlload_buffer"), std::pair("JPEG 2000", "jp2kload_buffer"),
      std::pair("Radiance", "radload_buffer")};
  for (const auto& [name, loader] : kLoaders) {
    if (libvips().takes(loader, start.substr(0, kSignatureBytes))) return name;
  }
  return {};
}

const Format* format_of_name(const std::filesystem::path& path) {
  return format_of_extension(path.extension().string());
}

const Format& format_named(std::string_view extension) {
  const Format* format =
      format_of_extension(fmt::format("{}{}", extension.starts_with('.') ? "" : ".", extension));
  require(format != nullptr,
          "format is '{}', but must be png, jpg, tif, webp, avif, heic, bmp, gif or pnm",
          extension.substr(extension.starts_with('.') ? 1 : 0));
  return *format;
}

void check_fits(Size size, const Format& format) {
  if (std::max(size.width, size.height) > format.max_side) {
    fail(ErrorCode::too_large,
         "the result would be {}x{}, and {} holds {} pixels a side; write PNG or TIFF", size.width,
         size.height, format.name, format.max_side);
  }
}

}  // namespace facesr
