#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "facesr/image.hpp"

namespace facesr {

/// Shrinks a picture by a named degradation: "bicubic", "box", "aliased", "camera", "cctv", "fei",
/// "mixed" or "wild". Rows and columns that the scale leaves over are dropped at the right and
/// bottom.
Image degrade(const ImageView& image, std::string_view name, int scale = 4, std::uint64_t seed = 0);

struct Protocol {
  /// Score all three colours, instead of BT.601 luma (16 to 235). Grey is always scored as it is.
  bool rgb = false;
  /// Pixels left out on each side.
  int shave = 0;

  /// In words, for a picture with this many channels.
  std::string describe(int channels) const;
};

struct Score {
  /// In dB; infinite for equal pictures.
  double psnr = 0;
  /// Wang et al. 2004, with an 11x11 Gaussian window over the valid region. NaN if none fits.
  double ssim = 0;
};

/// The pictures must have the same size. Alpha is not scored.
Score score(const ImageView& truth, const ImageView& result, const Protocol& protocol = {});

}  // namespace facesr
