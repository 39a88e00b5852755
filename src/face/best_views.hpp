#pragma once

#include <deque>

#include "facesr/video.hpp"
#include "image/plane.hpp"

namespace facesr {

/// The frames of one track that would fuse best, in memory that does not grow with its length.
/// A view is good if the face is large and frontal, and its detail recurs in the frames around it.
/// Noise, and lettering that the face moves under, do not recur.
class BestViews {
 public:
  /// A view is judged by this many frames to each side.
  static constexpr int kReach = 7;
  static constexpr std::size_t kKept = 4;

  struct View {
    int frame;
    Face face;
    float merit;
  };

  void add(int number, const ImageView& frame, const TrackedFace& tracked);
  /// Judges the views up to this frame. No frame within reach of them may be added afterwards.
  void judge_through(int frame);
  bool has_unjudged() const { return judged_ < recent_.size(); }
  /// From the best, and no two within reach of each other.
  const std::vector<View>& best() const { return best_; }

 private:
  struct Sighting {
    View view;
    Plane detail;
  };

  void keep_if_good(const View& view);

  std::deque<Sighting> recent_;
  std::size_t judged_ = 0;
  std::vector<View> best_;
};

}  // namespace facesr
