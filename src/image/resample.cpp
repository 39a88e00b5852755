#include "image/resample.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

#include "base/fail.hpp"

namespace facesr {
namespace {

double keys_cubic(double x) {
  if (x < 1) return (1.5 * x - 2.5) * x * x + 1;
  return x < 2 ? ((-0.5 * x + 2.5) * x - 4) * x + 2 : 0;
}

double b_spline(double x) {
  if (x < 1) return (4 - 6 * x * x + 3 * x * x * x) / 6;
  return x < 2 ? (2 - x) * (2 - x) * (2 - x) / 6 : 0;
}

/// The B-spline convolved with its own inverse filter, so that it passes through the samples.
double cardinal_spline(double x) {
  constexpr double kPole = std::numbers::sqrt3 - 2;
  double sum = 0;
  for (int k = static_cast<int>(x) - 1; k <= static_cast<int>(x) + 2; ++k) {
    sum += std::pow(kPole, std::abs(k)) * b_spline(std::abs(x - k));
  }
  return std::numbers::sqrt3 * sum;
}

double sinc(double x) {
  return x == 0 ? 1 : std::sin(std::numbers::pi * x) / (std::numbers::pi * x);
}

double kernel_at(Kernel kernel, double x) {
  const double distance = std::abs(x);
  switch (kernel) {
    case Kernel::nearest:
      return x > -0.5 && x <= 0.5 ? 1 : 0;
    case Kernel::linear:
      return std::max(0.0, 1 - distance);
    case Kernel::bicubic:
      return keys_cubic(distance);
    case Kernel::spline:
      return cardinal_spline(distance);
    case Kernel::lanczos:
      return distance < 3 ? sinc(x) * sinc(x / 3) : 0;
  }
  return 0;
}

void normalise(std::vector<float>& weights) {
  const float sum = std::accumulate(weights.begin(), weights.end(), 0.F);
  for (float& weight : weights) weight /= sum;
}

Filter resample_line(int from, int to, Kernel kernel, Edge edge) {
  const double step = static_cast<double>(from) / to;
  const double stretch = std::max(1.0, step);
  const double reach = kernel_radius(kernel) * stretch;
  // The weights repeat, so each phase is worked out once.
  const int periods = std::gcd(from, to);
  const int phases = to / periods;
  std::vector<int> firsts(phases);
  std::vector<std::vector<float>> weights(phases);
  for (int phase = 0; phase < phases; ++phase) {
    const double centre = (phase + 0.5) * step - 0.5;
    firsts[phase] = static_cast<int>(std::floor(centre - reach)) + 1;
    for (int i = firsts[phase]; i < centre + reach; ++i) {
      weights[phase].push_back(static_cast<float>(kernel_at(kernel, (i - centre) / stretch)));
    }
    normalise(weights[phase]);
  }
  Filter filter(from);
  for (int period = 0; period < periods; ++period) {
    for (int phase = 0; phase < phases; ++phase) {
      filter.add_output(firsts[phase] + period * (from / periods), weights[phase], edge);
    }
  }
  return filter;
}

}  // namespace

void check_scale(int scale, int least) {
  require(scale >= least && scale <= kMaxScale, "scale is {}, but must be from {} to {}", scale,
          least, kMaxScale);
}

int kernel_radius(Kernel kernel) {
  switch (kernel) {
    case Kernel::nearest:
    case Kernel::linear:
      return 1;
    case Kernel::bicubic:
      return 2;
    case Kernel::lanczos:
      return 3;
    case Kernel::spline:
      return 8;  // Its tail is then under 0.01 grey level.
  }
  return 0;
}

SeparableFilter resampler(Size from, Size to, Kernel kernel, Edge edge) {
  return {resample_line(from.width, to.width, kernel, edge),
          resample_line(from.height, to.height, kernel, edge)};
}

SeparableFilter convolver(Size size, const std::vector<float>& weights, int offset, int step,
                          Edge edge) {
  const auto line = [&](int length) {
    Filter filter(length);
    for (int i = 0; i + step <= length; i += step) filter.add_output(i + offset, weights, edge);
    return filter;
  };
  return {line(size.width), line(size.height)};
}

SeparableFilter gaussian(Size size, float sigma) {
  const int radius = static_cast<int>(std::ceil(3 * sigma));
  std::vector<float> weights;
  for (int i = -radius; i <= radius; ++i) {
    weights.push_back(std::exp(-0.5F * static_cast<float>(i * i) / (sigma * sigma)));
  }
  normalise(weights);
  return convolver(size, weights, -radius);
}

}  // namespace facesr
