#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace facesr {

/// The SHA-256 digest of `bytes`, in lower-case hexadecimal.
std::string sha256(std::string_view bytes);
/// The same for a file of any length, a block at a time.
std::string sha256_of_file(const std::filesystem::path& path);

}  // namespace facesr
