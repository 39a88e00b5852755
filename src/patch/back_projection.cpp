#include "patch/back_projection.hpp"

namespace facesr {

Plane back_project(const Plane& estimate, const Plane& low, const SeparableFilter& shrink, float c,
                   int steps) {
  if (steps == 0) return estimate;
  // Every iterate is estimate + spread(z), so the descent can run on z, at low resolution.
  const SeparableFilter spread = shrink.transposed();
  const SeparableFilter round_trip = shrink.after(spread);
  const float rate = 1 / (round_trip(Plane::Ones(low.rows(), low.cols())).maxCoeff() + c);
  const Plane misfit = low - shrink(estimate);
  Plane z = rate * misfit;
  for (int step = 1; step < steps; ++step) z += rate * (misfit - round_trip(z) - c * z);
  return estimate + spread(z);
}

}  // namespace facesr
