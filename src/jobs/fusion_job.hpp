#pragma once

#include "jobs/batch.hpp"

namespace facesr {

struct FusionJob {
  /// Leaves room to count a shot's frames past it.
  static constexpr int kLastFrame = 1'000'000'000;
  static constexpr int kLongestShot = 255;

  /// One input: a video, or a folder of stills. The output is a folder or, for one face, a picture.
  FileOptions files;
  /// The reference frame. With neither it nor boxes, each track is fused at its best frame.
  std::optional<int> frame = std::nullopt;
  std::vector<Box> boxes = {};
  /// The most frames to fuse for a face.
  int length = 15;
  bool prior = true;
  bool levels = false;
  std::filesystem::path report = {};
  float min_score = kUsualMinScore;
  int scale = 4;
};

/// The listener hears one record, whose "faces" list the frames used and rejected.
void fuse_clip(const FusionJob& job, const Workers& workers, const Listener& listener);

}  // namespace facesr
