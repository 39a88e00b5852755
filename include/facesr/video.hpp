#pragma once

#include <memory>
#include <vector>

#include "facesr/upscaler.hpp"

namespace facesr {

struct TrackedFace {
  /// Numbered from 0, in order of first appearance.
  int track = 0;
  Face face;
  /// Rises from 0 to 1 as a face appears within a shot, and falls as it is lost, so that nothing
  /// pops.
  float presence = 0;
  /// Whether the detector was sure of it in this frame; in the others it is followed by its looks.
  bool detected = false;
};

/// Follows the faces of one clip. Tracks end at a cut, and where the frames change size.
class Tracker {
 public:
  explicit Tracker(const DetectOptions& options = {});
  Tracker(Tracker&& other) noexcept;
  Tracker& operator=(Tracker&& other) noexcept;
  ~Tracker();

  /// Takes the frames in order, each with the time at which it is shown.
  std::vector<TrackedFace> operator()(const ImageView& frame, double seconds);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

struct EnlargedFrame {
  Image image;
  double seconds = 0;
  /// Empty if the request left nothing to track.
  std::vector<TrackedFace> faces;
};

/// Enlarges one clip: it follows the faces, and does not compute again what has not changed.
///
/// Results come in order, a few frames late, since frames are worked on side by side. After a call
/// has thrown, the frames that were waiting are lost, and the next one begins a new clip.
class ClipUpscaler {
 public:
  /// The request is for every frame. It must ask for the picture, and for no crops.
  explicit ClipUpscaler(const Upscaler& upscaler, const Request& request = {});
  ClipUpscaler(ClipUpscaler&& other) noexcept;
  ClipUpscaler& operator=(ClipUpscaler&& other) noexcept;
  ~ClipUpscaler();

  /// Copies the next frame, and gives the results that are ready.
  std::vector<EnlargedFrame> push(const ImageView& frame, double seconds);
  /// Gives the rest. The next frame begins a new clip.
  std::vector<EnlargedFrame> finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace facesr
