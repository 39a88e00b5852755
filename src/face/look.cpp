#include "face/look.hpp"

#include "face/boxes.hpp"
#include "face/placement.hpp"

namespace facesr {

Plane look_at(const ImageView& frame, const Box& box, int margin) {
  const int side = kLookSide + 2 * margin;
  const float zoom = kLookSide / box.width;
  const Box seen =
      box_around(centre_of(box), static_cast<float>(side) / zoom, static_cast<float>(side) / zoom);
  const Rect area = intersect(grow(enclose(seen), 2), whole(frame.size()));
  if (is_empty(area)) return Plane::Zero(side, side);
  const Similarity to_look{zoom, zoom * std::complex(static_cast<float>(area.x) - seen.x,
                                                     static_cast<float>(area.y) - seen.y)};
  return warp(luma(read_colour(frame.crop(area))), to_look, {side, side});
}

}  // namespace facesr
