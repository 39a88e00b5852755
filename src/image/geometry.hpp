#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "facesr/image.hpp"

namespace facesr {

inline Rect whole(Size size) { return {0, 0, size.width, size.height}; }
inline Size size_of(Rect area) { return {area.width, area.height}; }
inline bool is_empty(Rect area) { return area.width <= 0 || area.height <= 0; }
inline std::int64_t pixel_count(Size size) { return std::int64_t{size.width} * size.height; }
inline int round_up(int value, int step) { return (value + step - 1) / step * step; }

inline Size operator*(Size size, int scale) { return {size.width * scale, size.height * scale}; }
inline Size operator/(Size size, int scale) { return {size.width / scale, size.height / scale}; }

inline Rect operator*(Rect area, int scale) {
  return {area.x * scale, area.y * scale, area.width * scale, area.height * scale};
}

inline Rect grow(Rect area, int margin) {
  return {area.x - margin, area.y - margin, area.width + 2 * margin, area.height + 2 * margin};
}

/// The smallest rectangle around `area` whose corners are multiples of `step`, a power of two.
inline Rect snap_outward(Rect area, int step) {
  const int x = area.x & -step;
  const int y = area.y & -step;
  return {x, y, round_up(area.x + area.width - x, step), round_up(area.y + area.height - y, step)};
}

/// `area`, measured from the top left corner of `parent`.
inline Rect relative_to(Rect parent, Rect area) {
  return {area.x - parent.x, area.y - parent.y, area.width, area.height};
}

inline Rect intersect(Rect a, Rect b) {
  const int x = std::max(a.x, b.x);
  const int y = std::max(a.y, b.y);
  return {x, y, std::max(0, std::min(a.x + a.width, b.x + b.width) - x),
          std::max(0, std::min(a.y + a.height, b.y + b.height) - y)};
}

inline bool touch(Rect a, Rect b) { return !is_empty(intersect(a, b)); }

/// The smallest rectangle that holds both.
inline Rect bounds_of(Rect a, Rect b) {
  const int x = std::min(a.x, b.x);
  const int y = std::min(a.y, b.y);
  return {x, y, std::max(a.x + a.width, b.x + b.width) - x,
          std::max(a.y + a.height, b.y + b.height) - y};
}

/// The part of `area` inside the picture, grown to sides that are multiples of `step` if they fit.
inline Rect widened_to(int step, Rect area, Size picture) {
  const auto widen = [step](int& start, int& length, int limit) {
    const int wider = std::min(round_up(length, step), limit);
    start = std::clamp(start - (wider - length) / 2, 0, limit - wider);
    length = wider;
  };
  area = intersect(area, whole(picture));
  widen(area.x, area.width, picture.width);
  widen(area.y, area.height, picture.height);
  return area;
}

/// Cuts `area` into tiles no larger than `limit`, row by row. They are as even as can be while
/// each starts a multiple of `step` from the corner.
inline std::vector<Rect> split_into_tiles(Rect area, Size limit, int step = 1) {
  const auto even_length = [step](int length, int most) {
    const int count = (length + most - 1) / most;
    return round_up((length + count - 1) / count, step);
  };
  const Size tile{even_length(area.width, limit.width), even_length(area.height, limit.height)};
  std::vector<Rect> tiles;
  for (int y = area.y; y < area.y + area.height; y += tile.height) {
    for (int x = area.x; x < area.x + area.width; x += tile.width) {
      tiles.push_back(intersect({x, y, tile.width, tile.height}, area));
    }
  }
  return tiles;
}

}  // namespace facesr
