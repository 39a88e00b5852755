#pragma once

#include <string_view>

namespace facesr {

/// The bytes of a file built into the library (see cmake/Embed.cmake); empty if there is none.
std::string_view embedded_file(std::string_view name);

}  // namespace facesr
