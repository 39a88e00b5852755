#pragma once

#include "face/detector.hpp"
#include "face/pyramid.hpp"

namespace facesr {

/// What `find_faces` needs of a detector. Safe to call from many threads.
class Scanner {
 public:
  /// The sides of a window are multiples of this.
  static constexpr int kGranule = 32;

  virtual ~Scanner() = default;

  /// The zooms at which the whole picture is swept.
  virtual std::vector<float> zooms(const Pyramid& pyramid, FaceSizes sizes) const = 0;
  /// What in a window might come to score `min_score`.
  virtual std::vector<Face> candidates(const cv::Mat& window, float min_score) const = 0;
  /// The candidate, in the picture's pixels, as a closer look places and scores it.
  virtual Face look_closer(const Pyramid& pyramid, const Face& candidate) const = 0;
};

/// The build links either scanner_yunet.cpp or scanner_own.cpp.
const Scanner& built_in_scanner();

}  // namespace facesr
