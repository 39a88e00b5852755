#pragma once

#include "facesr/face.hpp"
#include "image/plane.hpp"

namespace facesr {

/// Faces are compared from frame to frame at this width.
inline constexpr int kLookSide = 24;

/// The luma around the box's centre, with the box `kLookSide` wide, and `margin` more to each side.
Plane look_at(const ImageView& frame, const Box& box, int margin);

}  // namespace facesr
