#include "pipeline/limits.hpp"

#include <unistd.h>

#include "base/fail.hpp"
#include "image/geometry.hpp"

namespace facesr {

void check_enlargeable(Size size, int bytes_per_pixel, int scale) {
  if (pixel_count(size) > kMaxInputPixels || std::max(size.width, size.height) > kMaxInputSide) {
    fail(ErrorCode::too_large,
         "it is {}x{}, past the limit of {} megapixels or {} pixels a side; cut it into parts",
         size.width, size.height, kMaxInputPixels / 1'000'000, kMaxInputSide);
  }
  static const std::int64_t memory = ::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE);
  const std::int64_t needed = pixel_count(size) * bytes_per_pixel * (1 + scale * scale);
  if (needed > memory / 10 * 9) {
    fail(ErrorCode::too_large,
         "at {}x it needs {} MB of this machine's {} MB; use a smaller scale, or --faces alone",
         scale, needed / 1'000'000, memory / 1'000'000);
  }
}

int frames_at_once(Size enlarged, int threads) {
  constexpr std::int64_t kPixelsInFlight = 32'000'000;
  return static_cast<int>(std::min<std::int64_t>(
      std::max<std::int64_t>(kPixelsInFlight / pixel_count(enlarged), 2), threads));
}

}  // namespace facesr
