#pragma once

#include <complex>

#include "facesr/face.hpp"
#include "image/plane.hpp"

namespace facesr {

/// A turn, a zoom and a shift. As complex numbers, p -> factor * p + shift.
struct Similarity {
  std::complex<float> factor = 1;
  std::complex<float> shift = 0;

  /// The least-squares map from the first `count` points of `from` to those of `to`.
  static Similarity fit(const Landmarks& from, const Landmarks& to, int count = 5);

  Point operator()(Point point) const {
    return {factor.real() * point.x - factor.imag() * point.y + shift.real(),
            factor.imag() * point.x + factor.real() * point.y + shift.imag()};
  }
  bool operator==(const Similarity&) const = default;
  float zoom() const { return std::abs(factor); }
  Similarity inverse() const { return {1.F / factor, -shift / factor}; }
  Similarity after(const Similarity& before) const {
    return {factor * before.factor, factor * before.shift + shift};
  }
};

/// Which of `cells` equal parts of a line holds the coordinate; the ends reach out for ever.
inline int cell_of(float coordinate, int length, int cells) {
  const auto count = static_cast<float>(cells);
  return static_cast<int>(
      std::clamp(coordinate * count / static_cast<float>(length), 0.F, count - 1));
}

/// Where an upright frontal face that fills `box` has its landmarks.
Landmarks typical_landmarks(const Box& box);

/// The face's own landmarks, or the typical ones for its box.
Landmarks landmarks_of(const Face& face);

/// Where faces go in a frame that we align ourselves.
Landmarks standard_landmarks(Size frame);

/// The width of the box of a frontal face with these landmarks.
float face_width(const Landmarks& landmarks);

/// How far the head is turned: 0 when frontal, 1 when the nose is level with an eye.
float turn_of(const Landmarks& landmarks);

inline bool in_profile(const Face& face) {
  return face.landmarks && turn_of(*face.landmarks) > 1.5F;
}

/// Resamples `source` into a plane of `size` that `to_result` maps it to, antialiased.
/// Pixels from outside the source repeat its edge.
Plane warp(const Plane& source, const Similarity& to_result, Size size);

}  // namespace facesr
