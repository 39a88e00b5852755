#pragma once

#include <opencv2/core.hpp>
#include <vector>

#include "facesr/face.hpp"

namespace facesr {

/// A picture in 8-bit grey or RGB at full size, and halved again and again until a face that fills
/// it is small. Outside the picture, everything is black.
class Pyramid {
 public:
  /// It may share the picture's pixels.
  explicit Pyramid(const ImageView& image);

  int levels() const { return static_cast<int>(levels_.size()); }
  Size size(int level = 0) const { return {levels_[level].cols, levels_[level].rows}; }

  /// `area`, whose corners are even, of the picture at a zoom of 2, 1 or that of a further level.
  cv::Mat window(Rect area, float zoom) const;
  /// A picture of `size`, each of whose positions shows where `to_input` takes it.
  cv::Mat view(const cv::Matx23f& to_input, Size size) const;

 private:
  Image converted_;
  std::vector<cv::Mat> levels_;
};

inline Point apply(const cv::Matx23f& map, Point point) {
  const cv::Vec2f mapped = map * cv::Vec3f(point.x, point.y, 1);
  return {mapped[0], mapped[1]};
}

}  // namespace facesr
