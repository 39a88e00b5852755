#pragma once

#include <array>

#include "facesr/face.hpp"
#include "net/separable.hpp"

namespace facesr {

/// YuNet (Wu, Peng and Yu 2023): an anchor-free detector with outputs at three strides. Safe to
/// call from many threads.
class YuNet {
 public:
  /// It takes face_detection_yunet_2023mar.onnx, and no other file.
  explicit YuNet(std::string_view onnx);

  /// Faces of about 16 to 200 pixels, duplicates included. The picture is 8-bit grey or RGB, with
  /// sides that are multiples of 32.
  std::vector<Face> scan(const ImageView& picture, float min_score) const;

 private:
  /// From the finest.
  static constexpr int kLevels = 3;

  separable::Convolution stem_;
  std::vector<separable::Unit> backbone_;
  std::array<separable::Unit, kLevels> necks_;
  std::array<separable::Unit, kLevels> heads_;
};

}  // namespace facesr
