#pragma once

#include "facesr/face.hpp"
#include "image/plane.hpp"

namespace facesr {

/// Where a face's mask is not zero: its box, and a feathered band around it.
Rect mask_extent(const Box& box);

/// The input pixels that a method is given for a face: the mask's extent and some context.
Rect face_window(const Box& box, Size picture);

/// Fades `enlarged`, the colour planes of `window`, into `canvas`, which shows `area`. Both are at
/// the same scale; the rectangles and the box are in input pixels.
void blend_face(const Planes& enlarged, Rect window, const Box& box, Image& canvas, Rect area,
                float opacity = 1);

}  // namespace facesr
