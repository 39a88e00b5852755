#pragma once

#include "io/codecs/codecs.hpp"

namespace facesr {

/// Without any metadata. Palettes and samples of under 8 bits are expanded.
StoredPicture pixels_of_png(std::string_view file);

}  // namespace facesr
