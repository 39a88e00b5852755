#pragma once

#include <functional>
#include <vector>

#include "facesr/image.hpp"

namespace facesr {

/// A sample that has moved by no more than this, in grey levels, has only drifted. A network
/// can amplify a difference several times, so it must be small.
inline constexpr float kMostDrift = 1;

/// Where a frame differs from a basis: the pixels that the last result was computed from.
struct FrameChanges {
  std::vector<Rect> changed;
  std::vector<Rect> drifted;
};

/// Copies the parts of `frame` that have changed into `basis`. What has only drifted stays as it
/// was, so that slow changes add up until they count.
FrameChanges take_changes(const Image& frame, Image& basis);

/// A few rectangles, inside a picture of `size`, that together hold all of `areas`. Two are joined
/// where `cost` says that one is cheaper.
std::vector<Rect> cover(const std::vector<Rect>& areas, Size size,
                        const std::function<std::int64_t(Rect)>& cost);

/// Whether two frames can be compared at all.
inline bool are_alike(const Image& a, const Image& b) {
  return a.size() == b.size() && a.channels() == b.channels() && a.depth() == b.depth();
}

}  // namespace facesr
