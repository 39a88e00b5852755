#pragma once

#include <cstdint>

#include "facesr/image.hpp"

namespace facesr {

inline constexpr std::int64_t kMaxInputPixels = 500'000'000;
inline constexpr int kMaxInputSide = 1'000'000;

/// Throws, saying what to do instead, unless a picture is within the limits and this machine's
/// memory can hold it beside its enlargement.
void check_enlargeable(Size size, int bytes_per_pixel, int scale);

/// How many of a clip's frames, of this size once enlarged, to work on side by side. Further
/// threads share a frame's tiles.
int frames_at_once(Size enlarged, int threads);

}  // namespace facesr
