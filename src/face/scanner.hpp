#pragma once

#include <memory>
#include <opencv2/core.hpp>
#include <vector>

#include "facesr/face.hpp"

namespace facesr {

/// One pass of the built-in detector, for one thread. The build links either scanner_yunet.cpp or
/// scanner_haar.cpp.
class Scanner {
 public:
  /// The sides of a scanned picture are multiples of this.
  static constexpr int kGranule = 32;

  Scanner();
  ~Scanner();
  Scanner(const Scanner&) = delete;
  Scanner& operator=(const Scanner&) = delete;

  /// Faces of about 16 to 200 pixels in an 8-bit grey or RGB picture, duplicates included.
  std::vector<Face> scan(const cv::Mat& picture, float min_score);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace facesr
