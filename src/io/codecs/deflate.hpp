#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace facesr {

/// Deflate blocks that end on a whole byte, so that more can follow unless they are the `last`.
std::string deflate_blocks(std::span<const std::uint8_t> bytes, bool last);

std::string zlib_stream(std::string_view data);

/// The contents of a zlib stream; empty if it is damaged or holds more than `limit` bytes.
std::string inflated(std::string_view stream, std::size_t limit);

}  // namespace facesr
