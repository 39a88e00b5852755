#pragma once

#include "face/scanner.hpp"
#include "net/runtime.hpp"

namespace facesr {

/// Our own detector: the networks of face_design.hpp, with a model's parameters.
class FaceNetwork final : public Scanner {
 public:
  explicit FaceNetwork(const ModelFile& model);

  std::vector<float> zooms(const Pyramid& pyramid, FaceSizes sizes) const override;
  std::vector<Face> candidates(const cv::Mat& window, float min_score) const override;
  Face look_closer(const Pyramid& pyramid, const Face& candidate) const override;

 private:
  Face judge(const Pyramid& pyramid, const Box& box, bool mirrored) const;

  NetRuntime runtime_;
};

}  // namespace facesr
