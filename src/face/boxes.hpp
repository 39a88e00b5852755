#pragma once

#include <cmath>

#include "facesr/face.hpp"
#include "image/geometry.hpp"

namespace facesr {

inline Point centre_of(const Box& box) { return {box.x + box.width / 2, box.y + box.height / 2}; }
inline float area_of(const Box& box) { return box.width * box.height; }

inline Box box_around(Point centre, float width, float height) {
  return {centre.x - width / 2, centre.y - height / 2, width, height};
}

inline Box as_box(Rect area) {
  return {static_cast<float>(area.x), static_cast<float>(area.y), static_cast<float>(area.width),
          static_cast<float>(area.height)};
}

/// The box, grown by `factor` about its centre.
inline Box expand(const Box& box, float factor) {
  return box_around(centre_of(box), box.width * factor, box.height * factor);
}

/// Where the face is taken to be in a picture that is said to be one face. Crops range from tight
/// ones, which the face all but fills, to portraits twice its width.
inline Box face_in_crop(Size size) {
  const Box all = as_box(whole(size));
  const float width = 0.6F * std::sqrt(area_of(all));
  return box_around(centre_of(all), width, width);
}

/// The smallest rectangle of whole pixels that holds the box.
inline Rect enclose(const Box& box) {
  const int x = static_cast<int>(std::floor(box.x));
  const int y = static_cast<int>(std::floor(box.y));
  return {x, y, static_cast<int>(std::ceil(box.x + box.width)) - x,
          static_cast<int>(std::ceil(box.y + box.height)) - y};
}

inline float shared_area(const Box& a, const Box& b) {
  const float width = std::min(a.x + a.width, b.x + b.width) - std::max(a.x, b.x);
  const float height = std::min(a.y + a.height, b.y + b.height) - std::max(a.y, b.y);
  return std::max(width, 0.F) * std::max(height, 0.F);
}

/// Intersection over union.
inline float overlap(const Box& a, const Box& b) {
  const float shared = shared_area(a, b);
  return shared / (area_of(a) + area_of(b) - shared);
}

/// The face with every coordinate multiplied by `zoom` and then moved by `shift`.
inline Face transformed(Face face, float zoom, Point shift) {
  const Box& box = face.box;
  face.box = {box.x * zoom + shift.x, box.y * zoom + shift.y, box.width * zoom, box.height * zoom};
  if (face.landmarks) {
    for (Point& point : *face.landmarks)
      point = {point.x * zoom + shift.x, point.y * zoom + shift.y};
  }
  return face;
}

/// The face, measured from the top left corner of `parent`.
inline Face relative_to(Rect parent, const Face& face) {
  return transformed(face, 1, {static_cast<float>(-parent.x), static_cast<float>(-parent.y)});
}

}  // namespace facesr
