#pragma once

#include "image/plane.hpp"

namespace facesr {

/// A lossy format that a picture may have been saved in. WebP is one frame of the VP8 video codec,
/// whose predicted and smoothed blocks stand in for those of H.264 and H.265.
struct Codec {
  enum class Format { jpeg, jpeg_full_colour, webp };

  Format format = Format::jpeg;
  int quality = 75;
  /// Where the picture's corner lies in the grid of blocks, as it would after cropping.
  int column = 0;
  int row = 0;

  /// Grey or RGB planes, saved and opened again.
  Planes round_trip(const Planes& planes) const;
};

}  // namespace facesr
