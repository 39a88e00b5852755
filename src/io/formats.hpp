#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "io/codecs/codecs.hpp"

namespace facesr {

/// A picture file format, and what it can hold.
struct Format {
  std::string_view name;
  /// With the dot; the first is the usual one.
  std::vector<std::string_view> extensions;
  bool (*matches)(std::string_view start);
  PictureOpener* open;
  PictureEncoder* write;
  int max_side = 10'000'000;
  /// The most bits to a sample that it keeps.
  int bits = 8;
  bool alpha = false;
  /// Otherwise grey is stored as RGB.
  bool grey = false;
  /// A profile, EXIF and XMP.
  bool metadata = false;
  bool iptc = false;
  bool texts = false;
  /// The most that one block of metadata may take.
  std::size_t block_bytes = std::string::npos;
};

/// How much of a file's start tells its format.
inline constexpr std::size_t kSignatureBytes = 4096;

/// Null if the bytes do not begin like any picture that we read.
const Format* format_of_content(std::string_view start);
/// The name of a picture format that we know but do not read; otherwise empty.
std::string_view unsupported_format(std::string_view start);

/// Null if the extension, in any case, is not a picture's.
const Format* format_of_name(const std::filesystem::path& path);
/// From an extension with or without its dot. Throws, listing the choices, if it is unknown.
const Format& format_named(std::string_view extension);

/// Throws, naming a format that would do, if a picture is too large for this one.
void check_fits(Size size, const Format& format);

}  // namespace facesr
