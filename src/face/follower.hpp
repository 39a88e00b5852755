#pragma once

#include "base/workers.hpp"
#include "facesr/video.hpp"
#include "image/plane.hpp"

namespace facesr {

/// What `Tracker` does, on a thread budget that the caller may share: it follows faces through
/// consecutive frames by their looks, and detects only now and then.
class Follower {
 public:
  explicit Follower(float min_score = kUsualMinScore) : min_score_(min_score) {}

  std::vector<TrackedFace> advance(const ImageView& frame, double seconds, const Workers& workers);

  /// Whether the track may still go on.
  bool remembers(int track) const {
    return std::ranges::any_of(tracks_,
                               [track](const Track& known) { return known.now.track == track; });
  }

 private:
  struct Track {
    TrackedFace now;
    /// The face's luma when it was last detected.
    Plane look = {};
    /// How far the box that is shown trails the latest detection. It closes over a few frames.
    Box lag = {};
    /// Where and when the detector last saw it, however doubtfully, and when it was last sure.
    Point last_place = {};
    double last_seen = 0;
    double last_sure = 0;
    /// In pixels a second, from the last few detections.
    Point velocity = {};
    bool in_sight = true;

    /// In face widths, from the nearer of where it was followed to and where it was heading.
    float distance_to(const Box& box, double seconds) const;
    void follow(const ImageView& frame);
    void take(const Face& face, const ImageView& frame, double seconds);
  };

  bool is_cut(const ImageView& frame);
  void match(const std::vector<Face>& found, const ImageView& frame, double seconds, bool new_shot);

  float min_score_;
  std::vector<Track> tracks_;
  Size size_;
  Plane thumbnail_;
  float usual_change_ = 0;
  double last_detection_ = 0;
  int next_track_ = 0;
};

}  // namespace facesr
