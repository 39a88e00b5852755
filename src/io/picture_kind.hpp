#pragma once

#include <filesystem>

namespace facesr {

enum class PictureKind {
  /// No picture, unreadable or not a regular file. It may be a clip.
  none,
  /// For `PictureReader`, which reads it or says why not: damage, several pages, camera raw.
  still,
  /// An animated GIF or raw Motion JPEG, to be read as a clip.
  animation,
  /// A drawing or a rare format, such as SVG or PDF. `PictureReader` refuses it by name.
  unsupported,
};

/// What libvips takes a file's content for. Most files cost one small read, and none throws.
PictureKind picture_kind(const std::filesystem::path& path);

}  // namespace facesr
