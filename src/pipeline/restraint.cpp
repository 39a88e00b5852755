#include "pipeline/restraint.hpp"

#include "image/degradation.hpp"
#include "image/resample.hpp"

namespace facesr {
namespace {

/// From 0 to 1: how far the result, `shrunk` again, has amplified the input's finest detail.
/// The constants were fitted to training portraits, both sharp and out of focus.
Plane doubt_of(const Plane& input, const Plane& shrunk) {
  // In squared grey levels. Areas with little more than this to go on are doubtful too.
  constexpr float kFaintDetail = 8;
  const SeparableFilter nearby = gaussian(size_of(input), 2);
  const Plane fine = input - gaussian_blur(input, 1);
  const Plane added = nearby(Plane((shrunk - input) * fine));
  const Plane present = nearby(Plane(fine.square())) + 0.01F;
  return (0.25F + (1.25F * added + kFaintDetail) / present).max(0.F).min(1.F);
}

}  // namespace

void restrain(const Planes& low, float caution, Planes& high) {
  constexpr float kMostTakenBack = 0.9F;
  const int scale = width_of(high[0]) / width_of(low[0]);
  const SeparableFilter sensor = Degradation().shrinker(size_of(high[0]), scale);
  const Plane doubt = caution * doubt_of(luma(low), luma(sensor(high)));
  const Plane taken_back = kMostTakenBack * interpolate(doubt, scale);
  for (std::size_t c = 0; c < high.size(); ++c) {
    high[c] += taken_back * (interpolate(low[c], scale) - high[c]);
    high[c] += interpolate(Plane(doubt * (low[c] - sensor(high[c]))), scale);
  }
}

}  // namespace facesr
