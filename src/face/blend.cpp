#include "face/blend.hpp"

#include "face/boxes.hpp"

namespace facesr {
namespace {

constexpr int kContext = 2;
/// Windows come in few sizes, because a network is compiled for each.
constexpr int kWindowStep = 8;

/// The mask is whole up to a third of this far outside the box, which allows for the detector's
/// error.
float feather_of(const Box& box) { return 2 + 0.15F * box.width; }

/// The mask along one axis, at the centres of `count` enlarged pixels from input pixel `first` on.
Eigen::ArrayXf mask_line(float start, float length, float feather, int first, int count,
                         int scale) {
  const Eigen::ArrayXf centres =
      static_cast<float>(first) +
      Eigen::ArrayXf::LinSpaced(count, 0.5F, static_cast<float>(count) - 0.5F) /
          static_cast<float>(scale);
  const Eigen::ArrayXf outside = (start - centres).max(centres - start - length);
  const Eigen::ArrayXf t = (1.5F * (1 - outside / feather)).max(0.F).min(1.F);
  return t * t * (3 - 2 * t);
}

}  // namespace

Rect mask_extent(const Box& box) {
  const float band = 2 * feather_of(box);
  return enclose(box_around(centre_of(box), box.width + band, box.height + band));
}

Rect face_window(const Box& box, Size picture) {
  return widened_to(kWindowStep, grow(mask_extent(box), kContext), picture);
}

Plane face_mask(const Box& box, Rect area, int scale) {
  const float feather = feather_of(box);
  return mask_line(box.y, box.height, feather, area.y, area.height * scale, scale).matrix() *
         mask_line(box.x, box.width, feather, area.x, area.width * scale, scale)
             .matrix()
             .transpose();
}

void blend_into(const Planes& colour, const Plane& weights, Rect place, Image& canvas) {
  Planes blended = read_planes(canvas.view().crop(place));
  for (std::size_t c = 0; c < colour.size(); ++c) blended[c] += weights * (colour[c] - blended[c]);
  write_planes(blended, whole(size_of(place)), canvas, place.x, place.y);
}

}  // namespace facesr
