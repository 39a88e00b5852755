#pragma once

extern "C" {
#include <libavutil/mastering_display_metadata.h>
}

#include "video/decoder.hpp"

namespace facesr {

/// What a clip's values mean.
struct Colour {
  /// Stated, or as players assume it.
  AVColorSpace matrix = AVCOL_SPC_BT709;
  AVColorPrimaries primaries = AVCOL_PRI_UNSPECIFIED;
  AVColorTransferCharacteristic transfer = AVCOL_TRC_UNSPECIFIED;
  std::optional<AVMasteringDisplayMetadata> mastering = std::nullopt;
  std::optional<AVContentLightMetadata> light_level = std::nullopt;
  std::vector<std::uint8_t> profile = {};

  bool is_hdr() const;
  /// Whether the values look right in a file without tags.
  bool is_standard() const;
};

/// From a frame, what its stream has carried so far, and the container.
Colour colour_of(const AVFrame& frame, const Decoder& decoder);

/// As the `scale` filter spells it.
const char* matrix_name(AVColorSpace matrix);

/// The filters that take RGB in this colour to the standard range and gamut.
std::string filters_to_standard(const Colour& colour);

/// Puts the mastering data, light level and profile into the container.
void describe_colour(const Colour& colour, AVStream& stream);
/// The x264 parameters that put the first two into the stream itself; empty if there are none.
std::string x264_colour_parameters(const Colour& colour);

}  // namespace facesr
