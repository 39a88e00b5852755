#include "io/formats.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "base/fail.hpp"

namespace facesr {
namespace {

using namespace std::string_view_literals;

bool has_at(std::string_view start, std::size_t offset, std::string_view text) {
  return start.size() >= offset && start.substr(offset).starts_with(text);
}

bool has_brand(std::string_view start, std::initializer_list<std::string_view> brands) {
  return has_at(start, 4, "ftyp") && std::ranges::any_of(brands, [&](auto brand) {
           return start.find(brand, 8) != start.npos;
         });
}

bool is_png(std::string_view start) { return start.starts_with("\x89PNG"); }
bool is_jpeg(std::string_view start) { return start.starts_with("\xFF\xD8\xFF"); }
bool is_webp(std::string_view start) {
  return start.starts_with("RIFF") && has_at(start, 8, "WEBP");
}
bool is_avif(std::string_view start) { return has_brand(start, {"avif", "avis"}); }
bool is_heic(std::string_view start) { return has_brand(start, {"heic", "heix", "mif1", "msf1"}); }
bool is_gif(std::string_view start) {
  return start.starts_with("GIF87a") || start.starts_with("GIF89a");
}
bool is_bmp(std::string_view start) {
  return start.starts_with("BM") && has_at(start, 15, "\0\0\0"sv);
}

bool is_tiff(std::string_view start) {
  return std::ranges::any_of(std::array{"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv},
                             [&](auto magic) { return start.starts_with(magic); });
}

bool is_pnm(std::string_view start) {
  const std::size_t next = start.find_first_not_of(" \t\r\n", 2);
  return start.size() > 3 && start[0] == 'P' && start[1] >= '1' && start[1] <= '6' && next > 2 &&
         next != start.npos && "#0123456789"sv.find(start[next]) != start.npos;
}

const std::vector<Format>& formats() {
  constexpr int kAny = 10'000'000;
  // clang-format off
  static const std::vector<Format> table{
      {"PNG",  {".png"},                  is_png,  "pngload_source",    "",                  "",                                             kAny,  16, true,  true},
      {"JPEG", {".jpg", ".jpeg", ".jpe", ".jfif"}, is_jpeg, "jpegload_source", "jpegsave_buffer", "Q=95",                                    65500, 8,  false, true},
      {"TIFF", {".tif", ".tiff"},         is_tiff, "tiffload_source",   "tiffsave_buffer",   "compression=deflate,predictor=horizontal",     kAny,  32, true,  true},
      {"WebP", {".webp"},                 is_webp, "webpload_source",   "webpsave_buffer",   "lossless=true,effort=1",                       16383, 8,  true,  true},
      {"AVIF", {".avif"},                 is_avif, "heifload_source",   "heifsave_buffer",   "compression=av1,Q=90,effort=1",                16384, 12, true,  true},
      {"HEIC", {".heic", ".heif"},        is_heic, "heifload_source",   "heifsave_buffer",   "compression=hevc,Q=80",                        16384, 12, true,  true},
      {"BMP",  {".bmp"},                  is_bmp,  "magickload_buffer", "magicksave_buffer", "format=bmp",                                   16000, 8,  false, false},
      {"GIF",  {".gif"},                  is_gif,  "gifload_source",    "gifsave_buffer",    "",                                             65535, 8,  false, false},
      {"PNM",  {".pnm", ".ppm", ".pgm", ".pbm"}, is_pnm, "ppmload_source", "ppmsave_target", "",                                             kAny,  16, false, false}};
  // clang-format on
  return table;
}

const Format* format_of_extension(std::string extension) {
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  for (const Format& format : formats()) {
    if (std::ranges::count(format.extensions, extension) > 0) return &format;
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
