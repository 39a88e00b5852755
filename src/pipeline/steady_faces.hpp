#pragma once

#include <deque>

#include "facesr/video.hpp"
#include "pipeline/engine.hpp"

namespace facesr {

/// Restores each face of a clip with the help of the few frames before, so that it holds still and
/// shows more. The result has the present frame's pose: nothing lags.
class SteadyFaces {
 public:
  /// The engine must outlive it.
  explicit SteadyFaces(const Engine& engine);

  /// Whether it has anything to offer such a face.
  bool takes(const FacePlan& plan) const { return enabled_ && plan.own_grid > 0; }
  /// `faces` is empty if they are not tracked, but stay in their boxes.
  void advance(std::shared_ptr<const Image> frame, const std::vector<TrackedFace>& faces);
  /// For `FacePlan::estimate`, of the present frame's face at that index.
  std::shared_future<Planes> estimate(const FacePlan& plan, std::size_t index) const;

 private:
  struct Moment {
    std::shared_ptr<const Image> frame;
    std::vector<int> tracks;
  };

  const LoadedMethod& method_;
  bool enabled_;
  /// The present one is last.
  std::deque<Moment> moments_;
};

}  // namespace facesr
