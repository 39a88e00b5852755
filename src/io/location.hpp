#pragma once

#include <string_view>

namespace facesr {

/// Whether a caption or a tag's value gives a place, in any of the ways that cameras write one. The
/// text need not be valid UTF-8.
bool mentions_location(std::string_view text);

/// Whether a tag of this name holds a place.
bool names_location(std::string_view key);

}  // namespace facesr
