#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "facesr/image.hpp"

namespace facesr {

/// A picture file format, and what it can hold.
struct Format {
  std::string_view name;
  /// With the dot; the first is the usual one.
  std::vector<std::string_view> extensions;
  bool (*matches)(std::string_view start);
  /// The libvips operations.
  const char* loader;
  const char* saver;
  const char* save_options;
  int max_side;
  /// The most bits to a sample that it keeps.
  int bits;
  bool alpha;
  bool metadata;
};

inline bool is_heif(const Format& format) { return format.name == "HEIC" || format.name == "AVIF"; }

/// How much of a file's start tells its format.
inline constexpr std::size_t kSignatureBytes = 64;

/// Null if the bytes do not begin like any picture that we read.
const Format* format_of_content(std::string_view start);
/// Null if the extension, in any case, is not a picture's.
const Format* format_of_name(const std::filesystem::path& path);
/// From an extension with or without its dot. Throws, listing the choices, if it is unknown.
const Format& format_named(std::string_view extension);

/// Throws, naming a format that would do, if a picture is too large for this one.
void check_fits(Size size, const Format& format);

}  // namespace facesr
