#pragma once

#include "base/workers.hpp"
#include "facesr/fusion.hpp"
#include "pipeline/dense_registration.hpp"
#include "pipeline/reconstruction.hpp"

namespace facesr {

/// Frames laid on a reference frame, each pixel weighed by how well it agrees with it.
class FrameStack {
 public:
  /// `lumas` are in order of time. They are laid on `window` of the reference, and judged by
  /// `area`, inside it.
  FrameStack(Planes lumas, int reference, Rect window, Rect area, const Workers& workers);

  const std::vector<FusedFrame>& frames() const { return frames_; }
  /// The frames' weights together; 1 if only the reference counts.
  float total_weight() const;
  /// In grey levels, from how the frames differ once registered; 0 for a single frame.
  float noise() const { return noise_; }

  /// Every counted pixel, placed on the window enlarged by `scale`.
  std::vector<Observation> observations(int scale) const;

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
  /// Near 1 if the frames all sample the same spots of the face, and near 0 if they fill the gaps
  /// between each other's pixels.
  float crowding() const;

  Planes lumas_;
  int reference_;
  Rect window_;
  Rect area_;
  std::vector<FusedFrame> frames_;
  std::vector<Layer> layers_;
  float noise_ = 0;
};

}  // namespace facesr
