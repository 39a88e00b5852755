#pragma once

#include <optional>

#include "facesr/face.hpp"

namespace facesr {

/// A sharp picture to learn from, in 8-bit grey or RGB.
struct TrainingFace {
  Image picture;
  /// Absent if the picture is an aligned crop, or a scene without faces.
  std::optional<Face> face = std::nullopt;
};

}  // namespace facesr
