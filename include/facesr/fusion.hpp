#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "facesr/upscaler.hpp"

namespace facesr {

struct FusionRequest {
  static constexpr int kLargestSide = 256;
  /// The frame whose pose and position the result has. By default, the middle one.
  std::optional<int> reference = std::nullopt;
  /// The part of that frame to enlarge. By default, all of it.
  std::optional<Rect> area = std::nullopt;
  Progress progress = {};
};

enum class FrameUse {
  reference,
  used,
  /// Its pixels repeat another frame's, so it holds nothing new.
  duplicate,
  /// It could not be laid on the reference.
  unregistered,
  /// Too much of it shows something else: a turn, an occlusion or another face.
  different,
};

std::string_view to_string(FrameUse use);

struct FusedFrame {
  FrameUse use = FrameUse::unregistered;
  /// The share of the area for which it counted. Blinks and partial occlusions lower it.
  float weight = 0;
  /// Where the area's centre lies in this frame, less where it lies in the reference.
  Point shift = {};
};

struct Fusion {
  /// The usual scale.
  static constexpr int kScale = 4;
  /// Exactly the area, times the scale.
  Image image;
  std::vector<FusedFrame> frames;
  /// Estimated from the frames: the lens's Gaussian sigma in output pixels, and noise in grey
  /// levels.
  float blur = 0;
  float noise = 0;
  /// False if no other frame was usable, so that the result is the reference frame's alone.
  bool frames_helped = false;
};

struct FuserOptions {
  /// Without the learned prior, the result rests on the recorded pixels alone.
  bool prior = true;
  /// 0 uses every core. The result does not depend on it.
  int threads = 0;
  /// Stretches the result's tones as the whole reference frame needs, if it is dark or faded.
  bool levels = false;
  /// From 1 to 8.
  int scale = Fusion::kScale;
};

/// Joins consecutive frames of one face into one better picture. Safe to call from many threads.
class Fuser {
 public:
  explicit Fuser(const FuserOptions& options = {});

  /// The frames must have one size. Alpha is ignored.
  Fusion operator()(std::span<const ImageView> frames, const FusionRequest& request = {}) const;

  const FuserOptions& options() const { return options_; }
  /// With the prior, what enlarges the reference when no other frame can help.
  const std::optional<Upscaler>& prior() const { return prior_; }

 private:
  FuserOptions options_;
  std::optional<Upscaler> prior_;
};

}  // namespace facesr
