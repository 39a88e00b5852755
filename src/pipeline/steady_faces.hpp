#pragma once

#include <deque>
#include <map>

#include "facesr/video.hpp"
#include "pipeline/engine.hpp"

namespace facesr {

/// Restores each face of a clip with the help of the few frames before, so that it holds still and
/// shows more. The result has the present frame's pose: nothing lags.
class SteadyFaces {
 public:
  /// The engine must outlive it.
  explicit SteadyFaces(const Engine& engine);

  /// Gives an estimate to each plan that lacks one. `faces` has the track of each plan, or is empty
  /// if they stay in their boxes.
  void advance(std::shared_ptr<const Image> frame, const std::vector<TrackedFace>& faces,
               std::vector<FacePlan>& plans);

 private:
  struct Moment {
    std::shared_ptr<const Image> frame;
    /// By track.
    std::map<int, FacePlan> plans;
  };

  std::shared_future<Planes> estimate(const FacePlan& plan, int track) const;

  const LoadedMethod& method_;
  bool enabled_;
  /// The present one is last.
  std::deque<Moment> moments_;
};

}  // namespace facesr
