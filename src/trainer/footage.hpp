#pragma once

#include <functional>

#include "base/random.hpp"
#include "image/plane.hpp"

namespace facesr {

/// Compresses a clip's frames together, and decodes them again.
using VideoCodec = std::function<void(std::vector<Planes>& frames, Random&)>;

/// A clip made of a still: it drifts and turns, its parts move by themselves, and things pass in
/// front of it. One camera then records every frame.
struct Footage {
  struct Script {
    int frames;
    int reference;
    int scale;
    /// In pixels of the scene. Motions are in proportion to it.
    float face_width;
  };

  /// `stranger` is another scene of the same size.
  Footage(const Planes& scene, const Planes& stranger, const Script& script,
          const VideoCodec& codec, Random& random);

  std::vector<Image> frames;
  /// What the reference frame showed before it was recorded.
  Planes truth;
  /// Whether it was only shrunk.
  bool clean = false;
};

}  // namespace facesr
