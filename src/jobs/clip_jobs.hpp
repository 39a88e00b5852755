#pragma once

#include <map>

#include "face/tracker.hpp"
#include "jobs/picture_jobs.hpp"

/// What `upscale` and `detect` do with a video.
namespace facesr {

void upscale_clip(Batch::Item& item, const UpscaleJob& job, const Engine& engine,
                  const Json& provenance);
void list_tracks(Batch::Item& item, float min_score);

/// A summary of each track of a clip, in memory that does not grow with their length.
class TrackLog {
 public:
  /// `part` is where the frames were cut from the source's, in whose pixels faces are listed.
  explicit TrackLog(Rect part = {}) : part_(part) {}

  void add(std::span<const TrackedFace> faces, const Frame& frame);

  /// Whether the detector confirmed the track, or had no chance to. The others are its slips.
  bool is_confirmed(int track) const;
  /// The face as it was best detected, with "track", that "frame", and the track's first and last.
  Json json_of_track(int track) const;
  Json confirmed_tracks() const;

 private:
  struct Moment {
    int frame;
    double seconds;
  };
  struct Summary {
    Face best;
    Moment best_at;
    Moment first;
    Moment last;
    int detections = 0;
  };

  Rect part_;
  std::map<int, Summary> tracks_;
  int last_frame_ = 0;
};

/// Boxes in the source's pixels, measured from the corner of the crop. Throws if one lies outside.
std::vector<Box> boxes_in_crop(std::vector<Box> boxes, const std::optional<Rect>& crop);

/// Throws if a clip was damaged, after what could be done with it has been.
void report_damage(const std::string& damage);

}  // namespace facesr
