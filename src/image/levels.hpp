#pragma once

#include <optional>

#include "image/plane.hpp"

namespace facesr {

/// A stretch of tones: each channel's black and white points go to 0 and 255, and `gamma` then
/// lifts the mid-tones.
struct Levels {
  Eigen::Array3f black = Eigen::Array3f::Zero();
  Eigen::Array3f white = Eigen::Array3f::Constant(255);
  float gamma = 1;

  /// The stretch for a dark or faded picture. It removes a colour cast, but keeps the tone of a
  /// picture that has only one hue.
  static Levels of(const ImageView& image);

  /// Changes the colour planes, and not any alpha plane after them.
  void apply(Planes& planes) const;
  Image applied_to(const ImageView& image) const;
};

/// The levels of a clip, which drift with its light and jump only at a cut, so as not to flicker.
class SteadyLevels {
 public:
  /// Takes the frames in order.
  Levels advance(const ImageView& frame, double seconds);

 private:
  std::optional<Levels> levels_;
  double seconds_ = 0;
};

}  // namespace facesr
