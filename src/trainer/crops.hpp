#pragma once

#include <span>

#include "base/random.hpp"
#include "facesr/model.hpp"
#include "image/plane.hpp"
#include "methods/training_face.hpp"

namespace facesr {

/// A degraded RGB crop and the truth behind it.
struct CropPair {
  Planes low;
  Planes high;
};

/// Draws endless varied crops, on the pictures' own grids, for training a network.
class CropSource {
 public:
  /// Pictures without a face are scenes, or aligned crops if none has a face.
  CropSource(std::span<const TrainingFace> pictures, const ModelInfo& info);

  /// The longest low-resolution side that at least half of the pictures can supply.
  int typical_side() const { return typical_side_; }

  /// A pair whose low-resolution side is `side`, at most `typical_side()`.
  CropPair draw(int side, Random& random) const;

 private:
  Planes draw_high(int side, Random& random) const;

  std::vector<const TrainingFace*> faces_;
  std::vector<const TrainingFace*> faceless_;
  int scale_;
  std::string degradation_;
  int typical_side_;
};

}  // namespace facesr
