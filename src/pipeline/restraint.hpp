#pragma once

#include "image/plane.hpp"

namespace facesr {

/// How many input pixels `restrain` looks to each side.
constexpr int kRestraintReach = 8;

/// A network takes all softness for blur, though a large face is soft of itself. Where `high` is
/// much sharper than `low` can account for, this takes back most of its detail and makes it shrink
/// back to `low`. Where it only removed noise or aliasing, it stands. `caution` is from 0 to 1.
void restrain(const Planes& low, float caution, Planes& high);

}  // namespace facesr
