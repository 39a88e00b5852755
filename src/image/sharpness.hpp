#pragma once

#include <cmath>

#include "image/resample.hpp"

namespace facesr {

/// The logarithm of the energy in the finest detail over that in the next coarser, allowing for
/// noise of a known sigma. It tells much about the camera and little about the face: about -0.3 for
/// aliased pixels, -0.6 for a clean shrink and -1.3 for a heavy blur.
inline float sharpness_of(const Plane& luma, float noise = 0) {
  const Plane fine = gaussian_blur(luma, 0.7F);
  const float fine_energy = std::max((luma - fine).square().mean() - noise * noise / 2, 0.01F);
  const float coarse_energy = (fine - gaussian_blur(luma, 1.6F)).square().mean() + 0.01F;
  return std::log(fine_energy / coarse_energy);
}

}  // namespace facesr
