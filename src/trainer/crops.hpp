#pragma once

#include <span>

#include "base/random.hpp"
#include "image/plane.hpp"
#include "methods/training_face.hpp"

namespace facesr {

/// Draws endless sharp crops. Pictures are never enlarged or padded, which would teach blur.
class CropSource {
 public:
  /// Pictures without a face are scenes, or aligned crops if none has a face.
  explicit CropSource(std::span<const TrainingFace* const> pictures);

  bool aligned() const { return aligned_; }
  /// Of the widest face, in pixels.
  float widest() const { return faces_.front().box.width; }
  /// The longest side of a crop in which faces of this width can be drawn: for most of them, or
  /// with `roomy` for the few that show the most around them.
  int side_for(float face_width, bool roomy) const;

  /// A square in or around a face of about that width, which must be at most `widest()`.
  Planes draw_face(float face_width, int side, Random& random) const;
  /// A square of a scene, or nothing if none is large enough.
  std::optional<Planes> draw_scene(int side, Random& random) const;

 private:
  struct Portrait {
    const Image* picture;
    Box box;
  };

  std::span<const Portrait> at_least(float face_width) const;

  bool aligned_;
  std::vector<Portrait> faces_;  // From the widest.
  std::vector<const Image*> scenes_;
};

}  // namespace facesr
