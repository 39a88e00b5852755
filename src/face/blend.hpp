#pragma once

#include "facesr/face.hpp"
#include "image/plane.hpp"

namespace facesr {

/// Where a face's mask is not zero: its box, and a feathered band around it.
Rect mask_extent(const Box& box);

/// The input pixels that a method is given for a face: the mask's extent and some context.
Rect face_window(const Box& box, Size picture);

/// A face's mask, from 0 to 1, over `area` of the input enlarged by `scale`.
Plane face_mask(const Box& box, Rect area, int scale);

/// Fades colour planes into `place` on `canvas`, by a weight for each pixel.
void blend_into(const Planes& colour, const Plane& weights, Rect place, Image& canvas);

}  // namespace facesr
