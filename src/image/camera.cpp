#include "image/camera.hpp"

#include "image/resample.hpp"

namespace facesr {
namespace {

using Sampling = Camera::Sampling;

std::vector<float> mean_of(int count) {
  return std::vector(count, 1.F / static_cast<float>(count));
}

float sigma_at(int scale, float blur) { return blur * static_cast<float>(scale) / 4; }

SeparableFilter sampler(Sampling sampling, Size high, int scale) {
  switch (sampling) {
    case Sampling::bicubic:
      return resampler(high, high / scale, Kernel::bicubic, Edge::trim);
    case Sampling::box:
      return convolver(high, mean_of(scale), 0, scale);
    case Sampling::aliased:
      return convolver(high, mean_of(2 - scale % 2), (scale - 1) / 2, scale);
    case Sampling::fei:
      break;
  }
  return resampler(high, high / scale)
      .after(convolver(high, mean_of(scale), -(scale - 1) / 2, 1, Edge::zero));
}

}  // namespace

SeparableFilter Camera::shrinker(Size high, int scale) const {
  const SeparableFilter sample = sampler(sampling, high, scale);
  return blur > 0.01F ? sample.after(gaussian(high, sigma_at(scale, blur))) : sample;
}

SeparableFilter Camera::response(Size high, int scale) const {
  // A cell of even width is centred by halving its ends. That, and bilinear sampling, blur by
  // about this variance, which the lens need not supply.
  constexpr float kBuiltInVariance = 0.25F + 1.F / 6;
  std::vector<float> cell(scale + 1, 1 / static_cast<float>(scale));
  cell.front() = cell.back() = cell.back() / 2;
  const float sigma = sigma_at(scale, blur);
  return convolver(high, cell, -scale / 2)
      .after(gaussian(high, std::sqrt(std::max(sigma * sigma - kBuiltInVariance, 0.05F))));
}

}  // namespace facesr
