#pragma once

#include <cstddef>

namespace facesr {

inline constexpr int kMaxFrameSide = 1024;
inline constexpr std::size_t kMaxModelBytes = std::size_t{2} << 30;

}  // namespace facesr
