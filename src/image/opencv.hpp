#pragma once

#include <opencv2/core.hpp>

#include "image/plane.hpp"

namespace facesr {

/// OpenCV headers over our pixels; nothing is copied.
inline cv::Mat as_mat(const Plane& plane) {
  return {height_of(plane), width_of(plane), CV_32F, const_cast<float*>(plane.data())};
}

/// The pixels of each row must be packed.
inline cv::Mat as_mat(const ImageView& image) {
  const int depth = image.depth() == Depth::uint8    ? CV_8U
                    : image.depth() == Depth::uint16 ? CV_16U
                                                     : CV_32F;
  return {image.height(), image.width(), CV_MAKETYPE(depth, image.channels()),
          const_cast<std::byte*>(image.data()), static_cast<std::size_t>(image.strides().row)};
}

inline cv::Rect as_cv(Rect area) { return {area.x, area.y, area.width, area.height}; }

}  // namespace facesr
