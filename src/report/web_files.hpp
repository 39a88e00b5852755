#pragma once

#include <string_view>

namespace facesr {

/// The bytes of a file from src/web, or of the page's sample; empty if there is none.
std::string_view web_file(std::string_view name);

}  // namespace facesr
