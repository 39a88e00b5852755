#pragma once

#include "image/filter.hpp"

namespace facesr {

/// Minimises |shrink(Y) - low|^2 + c |Y - estimate|^2 by `steps` steps of gradient descent from
/// the estimate: Mao's equation 34, and with c = 0 Yang's back-projection.
Plane back_project(const Plane& estimate, const Plane& low, const SeparableFilter& shrink, float c,
                   int steps);

}  // namespace facesr
