#include "report/face_notes.hpp"

#include <fmt/core.h>

namespace facesr {

float eye_distance(const Face& face) {
  const Landmarks points = landmarks_of(face);
  return std::hypot(points[1].x - points[0].x, points[1].y - points[0].y);
}

bool is_too_small_to_trust(const Face& face) {
  // With fewer input pixels between the eyes, an eye is about one pixel: its shape is all guess.
  constexpr float kTrustedEyeDistance = 8;
  return eye_distance(face) < kTrustedEyeDistance;
}

std::string origin_of_detail(const Face& face, const Engine& engine) {
  if (face.status == FaceStatus::enhanced) {
    return "Its fine detail was estimated from other people's faces. It was not recorded.";
  }
  if (face.status == FaceStatus::interpolated) return "It was interpolated: no detail was added.";
  if (face.status == FaceStatus::unchanged) return "The model found nothing in it to restore.";
  const char* why = face.status == FaceStatus::too_small   ? "too small"
                    : face.status == FaceStatus::too_large ? "too large"
                                                           : "turned too far";
  return fmt::format("It is {} for the face model, so {}.", why,
                     engine.background().model()
                         ? "the general network estimated its detail from other pictures"
                         : "it was interpolated: no detail was added");
}

}  // namespace facesr
