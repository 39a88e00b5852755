#pragma once

#include <string>
#include <string_view>

namespace facesr {

/// The SHA-256 digest of `bytes`, in lower-case hexadecimal.
std::string sha256(std::string_view bytes);

}  // namespace facesr
