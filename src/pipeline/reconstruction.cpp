#include "pipeline/reconstruction.hpp"

#include "image/camera.hpp"
#include "image/gradient.hpp"

namespace facesr {

Evidence::Evidence(const std::vector<Observation>& observations, Size size, int scale, float blur)
    : camera_(Camera{.blur = blur}.response(size, scale)),
      camera_transposed_(camera_.transposed()) {
  for (const auto& [x, y, value, weight] : observations) {
    const bool inside = x >= 0 && y >= 0 && x < static_cast<float>(size.width - 1) &&
                        y < static_cast<float>(size.height - 1);
    if (!inside) continue;
    const float right = x - std::floor(x);
    const float down = y - std::floor(y);
    taps_.push_back(
        {static_cast<int>(y) * size.width + static_cast<int>(x),
         {(1 - right) * (1 - down), right * (1 - down), (1 - right) * down, right * down},
         value,
         weight});
  }
}

Plane Evidence::misfit_gradient(const Plane& picture, float recorded) const {
  const Plane seen = camera_(picture);
  Plane spread = Plane::Zero(picture.rows(), picture.cols());
  const int row = width_of(picture);
  for (const auto& [offset, shares, value, weight] : taps_) {
    const Eigen::Array4f around(seen(offset), seen(offset + 1), seen(offset + row),
                                seen(offset + row + 1));
    const Eigen::Array4f pull = weight * ((shares * around).sum() - recorded * value) * shares;
    spread(offset) += pull[0];
    spread(offset + 1) += pull[1];
    spread(offset + row) += pull[2];
    spread(offset + row + 1) += pull[3];
  }
  return camera_transposed_(spread);
}

Plane Evidence::solve(const Plane& start, const Plane& smoothness, int steps) const {
  const auto roughness_gradient = [&](const Plane& plane) {
    Gradient gradient = Gradient::of(plane);
    gradient.across *= smoothness;
    gradient.down *= smoothness;
    return gradient.adjoint();
  };
  const auto hessian_times = [&](const Plane& plane) -> Plane {
    return misfit_gradient(plane, 0) + roughness_gradient(plane);
  };
  return start - conjugate_gradients(hessian_times,
                                     misfit_gradient(start, 1) + roughness_gradient(start), steps);
}

}  // namespace facesr
