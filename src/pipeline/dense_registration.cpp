#include "pipeline/dense_registration.hpp"

#include "image/resample.hpp"

namespace facesr {
namespace {

/// A neighbourhood's sigma, and how far a part of a face is expected to stray, as shares of the
/// window's side. Stiffer ones miss real motion, and looser ones follow noise.
constexpr float kNeighbourhood = 0.06F;
constexpr float kUsualStray = 0.015F;
/// An error of this many spreads counts half: it is more likely a blink than a motion.
constexpr float kOutlier = 6;
constexpr int kFlowRounds = 2;

}  // namespace

DenseRegistrar::DenseRegistrar(const Plane& reference, Rect window, float spread)
    : window_(window), spread_(spread) {
  const auto side = static_cast<float>(std::max(window.width, window.height));
  const float radius = std::max(2.F, kNeighbourhood * side);
  const float stray = kUsualStray * std::max(side, 32.F);
  // Only a large face strays beyond the fine level's reach.
  std::vector<float> sigmas{kAliasingSigma};
  if (stray > kAliasingSigma) sigmas.insert(sigmas.begin(), 2 * stray);
  const Size size = size_of(window);
  for (const float sigma : sigmas) {
    const Plane smooth = crop_replicating(gaussian_blur(reference, sigma), grow(window, 1));
    const auto moved = [&](int x, int y) {
      return part(smooth, {1 + x, 1 + y, size.width, size.height});
    };
    const float noise = spread / (radius * stray);
    levels_.push_back({sigma, moved(0, 0), (moved(1, 0) - moved(-1, 0)) / 2,
                       (moved(0, 1) - moved(0, -1)) / 2, gaussian(size, radius), noise * noise});
  }
}

void DenseRegistrar::refine(const Level& level, const Plane& errors, Flow& flow) const {
  const Plane known = errors.isFinite().select(errors, 0);
  const Plane weights =
      errors.isFinite().cast<float>() / (1 + (known / (kOutlier * spread_)).square());
  const Plane &across = level.across, &down = level.down;
  // Solving for the whole flow, not for a correction, keeps it as smooth as the neighbourhood.
  const Plane wanted = weights * (across * flow.across + down * flow.down - known);
  const auto around = [&](const Plane& plane) { return level.neighbourhood(plane); };
  const Plane xx = around(weights * across.square()) + level.stiffness;
  const Plane yy = around(weights * down.square()) + level.stiffness;
  const Plane xy = around(weights * across * down);
  const Plane x = around(wanted * across), y = around(wanted * down);
  const Plane determinant = xx * yy - xy.square();
  flow = {(yy * x - xy * y) / determinant, (xx * y - xy * x) / determinant};
}

Flow DenseRegistrar::find(const Plane& frame, const Motion& motion, float offset) const {
  const Plane still = Plane::Zero(window_.height, window_.width);
  Flow flow{still, still};
  for (const Level& level : levels_) {
    const Plane smooth = gaussian_blur(frame, level.sigma) - offset;
    for (int round = 0; round < kFlowRounds; ++round)
      refine(level, sample_moved(smooth, motion, window_, flow) - level.values, flow);
  }
  return flow;
}

}  // namespace facesr
