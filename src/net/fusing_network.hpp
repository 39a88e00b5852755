#pragma once

#include "base/workers.hpp"
#include "net/restoring_network.hpp"

namespace facesr {

/// A weigher looks at each further frame alone, and gives groups of features, each with a weight at
/// every pixel. Their weighted means are a `Restorer`'s evidence, so any number of frames will do.
namespace fusion_design {

/// What a weigher is told of a frame, once that is laid on the reference.
enum Cue {
  /// Its luma less the reference's, at four places in each pixel; then its two colour differences.
  kLumaChange = 0,
  kColourChange = 4,
  /// The sine and cosine, each way, of where its own pixels fall.
  kPhase = 6,
  /// From 0 to 1. It caps the weights.
  kTrust = 10,
  /// How all the frames together differ from the reference.
  kConsensus,
  kReference,
  kReferenceDetail,
  kNoise,
  kNearness,
  kCues,
};

/// A group is a weight's logit, and its features.
inline constexpr int kGroup = 8;
/// A frame may count for more than the reference, which may be the blurred one.
inline constexpr float kHeaviest = 4;
inline constexpr float kUsualLogit = -1;

/// For a picture at the core's level, and for any larger.
std::vector<Graph> weighers();

}  // namespace fusion_design

/// Restores a picture with the help of other frames. Safe to call from many threads.
class FusingNetwork {
 public:
  /// Gives a frame's `fusion_design::Cue` planes.
  using Cues = std::function<Planes(int frame)>;

  FusingNetwork(const Settings& settings, const ModelFile& model);

  /// As `RestoringNetwork::restore`.
  Planes fuse(const Planes& reference, int scale, float face_width, std::span<const int> frames,
              const Cues& cues, const Workers& workers) const;

 private:
  RestoringNetwork restorer_;
  NetRuntime weighers_;
};

}  // namespace facesr
