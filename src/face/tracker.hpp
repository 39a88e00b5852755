#pragma once

#include "base/workers.hpp"
#include "facesr/face.hpp"
#include "image/plane.hpp"

namespace facesr {

struct TrackedFace {
  /// Numbered from 0, in order of first appearance.
  int track;
  Face face;
  /// Rises from 0 to 1 as a face appears within a shot, and falls as it is lost, so that nothing
  /// pops.
  float presence;
  /// Whether the detector saw it in this frame; in the others it is followed by its looks.
  bool detected;
};

/// Follows faces through consecutive frames, detecting only now and then. Tracks end at cuts.
class Tracker {
 public:
  explicit Tracker(float min_score = kUsualMinScore) : min_score_(min_score) {}

  std::vector<TrackedFace> advance(const ImageView& frame, double seconds, const Workers& workers);

  /// Whether the track may still go on.
  bool remembers(int track) const {
    return std::ranges::any_of(tracks_,
                               [track](const Track& known) { return known.now.track == track; });
  }

 private:
  struct Track {
    TrackedFace now;
    /// The face's luma when it was last detected, at a fixed small size.
    Plane look;
    /// How far the box that is shown trails the latest detection. It closes over a few frames.
    Box lag = {};
    double last_detected = 0;
    bool in_sight = true;
  };

  bool is_cut(const ImageView& frame);
  static void follow(Track& track, const ImageView& frame);
  void match(const std::vector<Face>& found, const ImageView& frame, double seconds, bool new_shot);

  float min_score_;
  std::vector<Track> tracks_;
  Plane thumbnail_;
  float usual_change_ = 0;

  double last_detection_ = 0;
  int next_track_ = 0;
};

}  // namespace facesr
