#pragma once

#include <string>
#include <string_view>

#include "facesr/image.hpp"

namespace facesr {

/// A picture file that any browser shows.
struct Preview {
  std::string bytes;
  std::string_view media_type;
};

struct PreviewOptions {
  /// A longer picture is shrunk to fit. It is quickest by a power of two.
  int longest_side = 512;
  /// Whether a picture that fits keeps every pixel's value, at 8 bits. The rest become JPEG, unless
  /// they have transparency.
  bool exact = true;
  int jpeg_quality = 90;
  /// An ICC profile; empty for sRGB.
  std::string_view profile = {};
};

/// The pixels of each row must be packed.
Preview preview_of(const ImageView& image, const PreviewOptions& options = {});

}  // namespace facesr
