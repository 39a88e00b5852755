#pragma once

#include "face/follower.hpp"
#include "image/levels.hpp"
#include "pipeline/steady_faces.hpp"

namespace facesr {

/// Enlarges the frames of a clip in three steps, so that the costly one can run for several at
/// once. `plan` and `assemble` must each see the frames in order.
///
/// Only what lies around a change is computed again. Where the input has merely drifted, the
/// earlier result is kept and the drift is interpolated onto it, so that faint motion still shows.
class ClipPainter {
 public:
  /// One frame on its way.
  struct Work {
    std::vector<TrackedFace> faces;
    std::vector<FacePlan> plans;
    std::shared_ptr<const Image> frame;
    /// The frame without its drift; empty if the result is all made anew.
    Image basis;
    std::vector<Rect> drifted;
    /// The parts to compute, and their enlargements.
    std::vector<Rect> stale;
    std::vector<Image> patches;
  };

  /// The engine must outlive it.
  ClipPainter(const Engine& engine, Request request);

  Work plan(const ImageView& frame, double seconds, const Workers& workers);
  void enlarge(Work& work, const Workers& workers) const;
  Image assemble(Work& work);

 private:
  void find_stale_parts(Work& work);

  const Engine& engine_;
  Request request_;
  Follower follower_;
  SteadyLevels levels_;
  SteadyFaces steady_;
  /// What the canvas will show once every frame that is planned has been assembled.
  Image basis_;
  std::vector<FacePlan> plans_;
  Image canvas_;
};

}  // namespace facesr
