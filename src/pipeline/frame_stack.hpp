#pragma once

#include "base/workers.hpp"
#include "facesr/fusion.hpp"
#include "pipeline/dense_registration.hpp"
#include "pipeline/reconstruction.hpp"

namespace facesr {

/// Frames laid on a reference frame, each pixel weighed by how well it agrees with it.
class FrameStack {
 public:
  /// The frames are in order of time, and must outlive it. They are laid on `window` of the
  /// reference, and judged by the middle of `area`, inside it.
  FrameStack(std::vector<ImageView> frames, int reference, Rect window, Rect area,
             const Workers& workers);

  const std::vector<FusedFrame>& frames() const { return frames_; }
  /// The frames that count, besides the reference.
  std::vector<int> helpers() const;
  /// In grey levels, from how the frames differ once registered; 0 for a single frame.
  float noise() const { return noise_; }

  /// Every counted pixel, placed on the window enlarged by `scale`.
  std::vector<Observation> observations(int scale) const;
  /// What the fusing network is told of a helper, over the window.
  Planes cues(int index) const;
  /// How far each pixel of the window has moved in a frame.
  Flow displacement(int index) const;
  /// From 0 to 1, how well a frame agrees with the reference at each pixel of the window.
  Plane trust(int index) const;
  /// How much brighter a frame is.
  float offset(int index) const { return layers_[index].offset; }

 private:
  struct Layer {
    Motion motion = Motion::Identity();
    Flow flow = {};
    /// The frame less the reference, at each pixel of the window; NaN where it does not reach.
    Plane difference = {};
    float offset = 0;
    /// The typical size of `difference` inside the area.
    float spread = 0;
    Plane trust = {};
  };

  void register_outward(const Registrar& registrar, int step);
  void compare(int index);
  /// The spread of a frame that shows what the reference does.
  float usual_spread() const;
  void mark_duplicates();
  void weigh();
  float total_weight() const;
  /// A frame's values for the cues that are changes, at the window's pixels.
  Planes laid(int index) const;
  void find_common_cues();
  /// Near 1 if the frames all sample the same spots of the face, and near 0 if they fill the gaps
  /// between each other's pixels.
  float crowding() const;

  std::vector<ImageView> pictures_;
  Planes lumas_;
  int reference_;
  Rect window_;
  Rect area_;
  std::vector<FusedFrame> frames_;
  std::vector<Layer> layers_;
  float noise_ = 0;
  /// What `laid` gives for the reference, and then the cues that are alike for every frame.
  Planes common_cues_;
};

}  // namespace facesr
