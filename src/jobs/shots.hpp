#pragma once

#include <functional>

#include "base/workers.hpp"
#include "facesr/face.hpp"
#include "io/clip.hpp"
#include "report/json.hpp"

/// Picks, out of a streaming clip, the frames to fuse for each face.
namespace facesr {

/// A face through consecutive frames, each cropped to the same size around it.
struct Shot {
  struct Take {
    int frame;
    double seconds;
    /// Where `image` was cut from its frame.
    Rect crop;
    Image image;
  };

  Face face;
  /// The reference frame, and what to enlarge in it.
  std::shared_ptr<const Frame> scene;
  Rect area;
  /// What is known of its track, if it has one.
  Json track = Json::object();
  std::vector<Take> takes = {};
  int reference = 0;
};

struct ShotOptions {
  /// The most frames for a face.
  int length;
  float min_score;
};

using ShotListener = std::function<void(Shot shot)>;

/// For each track, once it has ended, the `length` frames around its best one.
void shots_of_tracks(Clip& clip, ShotOptions options, const Workers& workers,
                     const ShotListener& listener);

/// The `length` frames around `frame`, for each of the boxes, or else for each face in that frame.
/// Without a number, it is the first frame that is read.
void shots_at_frame(Clip& clip, std::optional<int> frame, const std::vector<Box>& boxes,
                    ShotOptions options, const Workers& workers, const ShotListener& listener);

}  // namespace facesr
