#pragma once

#include <vector>

#include "base/matrix.hpp"
#include "facesr/face.hpp"
#include "image/plane.hpp"

namespace facesr {

/// A square patch's side and its overlap with its neighbours, in low-resolution pixels.
struct PatchShape {
  int side;
  int overlap;

  int area() const { return side * side; }
};

/// Overlapping patches that cover a plane, row by row. The last of a row or column ends flush with
/// the edge.
class PatchGrid {
 public:
  /// The plane must be at least one patch in size.
  PatchGrid(Size size, PatchShape shape);

  Size size() const { return size_; }
  PatchShape shape() const { return shape_; }
  int count() const { return static_cast<int>(lefts_.size() * tops_.size()); }
  Rect patch(int index) const {
    const int columns = static_cast<int>(lefts_.size());
    return {lefts_[index % columns], tops_[index / columns], shape_.side, shape_.side};
  }
  Point centre(int index) const;
  /// The patch whose centre is nearest to `point`.
  int nearest(Point point) const;

  /// Every patch of a plane that is `scale` times the grid's size.
  Matrix extract(const Plane& plane, int scale = 1) const;

  /// The inverse of `extract`: averages the patches where they overlap.
  Plane merge(const MatrixView& patches, int scale) const;

  /// The same, as `make(index, pixels)` writes each patch in turn.
  template <class Make>
  Plane merge_each(int scale, const Make& make) const {
    Plane sum = Plane::Zero(size_.height * scale, size_.width * scale);
    Vector pixels(shape_.area() * scale * scale);
    for (int index = 0; index < count(); ++index) {
      make(index, pixels);
      add(pixels.data(), patch(index) * scale, sum);
    }
    divide_by_coverage(sum, scale);
    return sum;
  }

 private:
  static void add(const float* pixels, Rect area, Plane& sum);
  void divide_by_coverage(Plane& sum, int scale) const;

  Size size_;
  PatchShape shape_;
  std::vector<int> lefts_;
  std::vector<int> tops_;
};

/// Copies `area` of the plane to `out`, row by row, and returns the end of what it wrote.
inline float* copy_patch(const Plane& plane, Rect area, float* out) {
  for (int y = 0; y < area.height; ++y) {
    const float* row = &plane(area.y + y, area.x);
    for (int x = 0; x < area.width; ++x) *out++ = row[x];
  }
  return out;
}

}  // namespace facesr
