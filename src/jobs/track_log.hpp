#pragma once

#include <functional>
#include <set>

#include "face/best_views.hpp"
#include "io/clip.hpp"
#include "report/json.hpp"

namespace facesr {

/// A summary of each track of a clip, in memory that does not grow with their length. `upscale`,
/// `detect` and `fuse` all take their tracks' numbers and best frames from here.
class TrackLog {
 public:
  /// `part` is where the frames were cut from the source's, in whose pixels faces are listed.
  explicit TrackLog(Rect part = {}) : part_(part) {}

  void add(std::span<const TrackedFace> faces, const Frame& frame);
  /// After the last frame.
  void finish();

  /// Of those judged so far: until `finish`, all but the last `BestViews::kReach`.
  std::optional<int> best_frame(int track) const;
  /// The face at its best "frame", with its "track", the "next_best" frames, and its first and
  /// last. Null for a slip of the detector, which gets no number. The track must have ended.
  Json json_of_track(int track);
  /// Those that are no slips. `extend` may add to each.
  Json json_of_tracks(const std::function<void(int track, Json& json)>& extend = {});

 private:
  struct Moment {
    int frame;
    double seconds;
  };
  struct Summary {
    Moment first;
    Moment last = first;
    BestViews views = {};
    int detections = 0;
    bool confirmed = false;
  };

  Rect part_;
  std::vector<Summary> tracks_;
  /// The tracks that still hold frames to judge, or to judge by.
  std::set<int> open_;
  /// For each track so far, how many before it were confirmed.
  std::vector<int> numbers_{0};
  int last_frame_ = 0;
};

}  // namespace facesr
