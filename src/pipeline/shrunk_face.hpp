#pragma once

#include "image/filter.hpp"
#include "pipeline/face_plan.hpp"

namespace facesr {

/// A face too wide for a network to take on its own grid, restored in a smaller copy. It repairs
/// the picture's coarser detail, and leaves the finest to the background method.
class ShrunkFace {
 public:
  ShrunkFace(const ImageView& image, const FacePlan& plan, const LoadedMethod& method);

  /// Repairs colour planes that hold `area` of the picture.
  void repair(Planes& colour, Rect area) const;

 private:
  FacePlan plan_;
  Planes copy_;
  Planes restored_;
  /// How much of the copy's finest detail the network kept, at each pixel. Where it took that for
  /// grain or blocks, anything finer is dropped too.
  Plane kept_;
  SeparableFilter to_window_;
};

}  // namespace facesr
