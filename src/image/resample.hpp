#pragma once

#include "image/filter.hpp"

namespace facesr {

inline constexpr int kMaxScale = 8;

/// Throws unless the scale is from `least` to `kMaxScale`.
void check_scale(int scale, int least = 1);

/// `bicubic` is Keys' kernel with a = -0.5, as in MATLAB; `spline` is the interpolating cubic
/// spline; `lanczos` has three lobes. Shrinking by `nearest` averages the pixels covered.
enum class Kernel { nearest, linear, bicubic, spline, lanczos };

/// How many input pixels the kernel reaches to each side when enlarging.
int kernel_radius(Kernel kernel);

/// Resamples with the pictures' edges aligned, widening the kernel to antialias when shrinking.
SeparableFilter resampler(Size from, Size to, Kernel kernel = Kernel::bicubic,
                          Edge edge = Edge::replicate);

/// Applies the same `weights` at every `step`-th pixel, starting `offset` pixels from it.
SeparableFilter convolver(Size size, const std::vector<float>& weights, int offset, int step = 1,
                          Edge edge = Edge::mirror);

SeparableFilter gaussian(Size size, float sigma);

inline Plane gaussian_blur(const Plane& plane, float sigma) {
  return gaussian(size_of(plane), sigma)(plane);
}

inline Plane resize(const Plane& plane, Size to, Kernel kernel = Kernel::bicubic) {
  return resampler(size_of(plane), to, kernel)(plane);
}

inline Planes resize(const Planes& planes, Size to, Kernel kernel = Kernel::bicubic) {
  return resampler(size_of(planes[0]), to, kernel)(planes);
}

/// Bicubic enlargement: the baseline that every method adds its detail to.
inline Plane interpolate(const Plane& plane, int scale) {
  return resize(plane, size_of(plane) * scale);
}

inline Planes interpolate(const Planes& planes, int scale) {
  return resize(planes, size_of(planes[0]) * scale);
}

}  // namespace facesr
