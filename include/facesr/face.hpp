#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "facesr/image.hpp"
#include "facesr/progress.hpp"

namespace facesr {

/// A position in pixels. The picture's top left corner is (0, 0), so pixel centres fall on halves.
struct Point {
  float x = 0;
  float y = 0;
};

struct Box {
  float x = 0;
  float y = 0;
  float width = 0;
  float height = 0;

  bool operator==(const Box&) const = default;
};

/// The eyes, the tip of the nose and the corners of the mouth; each pair from the picture's left.
using Landmarks = std::array<Point, 5>;

/// What became of a face. Those that a model cannot improve are treated like the background.
enum class FaceStatus {
  detected,      ///< Found, and nothing more was asked.
  enhanced,      ///< The model estimated detail for it.
  interpolated,  ///< The method is an interpolator, or the strength is 0.
  too_small,
  too_large,
  profile,
  unchanged,  ///< The model found nothing to restore, so it is all but the interpolated face.
};

std::string_view to_string(FaceStatus status);

struct Face {
  Box box;
  /// The detector's confidence, from 0 to 1. A box that the caller gave has 1.
  float score = 1;
  /// Absent for the caller's boxes.
  std::optional<Landmarks> landmarks = std::nullopt;
  FaceStatus status = FaceStatus::detected;
};

/// The least score of a face that is reported, unless another is asked for.
inline constexpr float kUsualMinScore = 0.7F;

struct DetectOptions {
  /// 0 uses every core.
  int threads = 0;
  Progress progress = {};
  /// From 0.1 to 1. A lower one finds more faces, and more that are none.
  float min_score = kUsualMinScore;
};

/// Finds faces from 10 pixels wide up to the whole frame, ordered from left to right.
/// Safe to call from many threads.
std::vector<Face> detect_faces(const ImageView& image, const DetectOptions& options = {});

/// The detector built into this library: "yunet-2023mar", or "facesr" for our own.
std::string_view detector_name();

}  // namespace facesr
