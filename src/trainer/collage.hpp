#pragma once

#include <span>

#include "trainer/canvas.hpp"

namespace facesr {

/// Draws endless collages: real photos, with heads and things that are not heads pasted in alike,
/// so that the pasting itself tells nothing. They are lit and damaged as cameras do.
class CollageSource {
 public:
  /// Throws unless there are photos, and faces in them.
  explicit CollageSource(std::span<const LabelledPicture* const> pictures);

  /// Some of the `mistakes` will be in it.
  Collage draw(std::span<const Spot> mistakes, Random& random) const;

 private:
  class Maker;

  std::vector<const LabelledPicture*> photos_;
  /// Faces in photos; faces that have shoulders, in photos or portraits; and faces cut close.
  std::vector<Spot> in_photos_;
  std::vector<Spot> busts_;
  std::vector<Spot> heads_;
};

}  // namespace facesr
