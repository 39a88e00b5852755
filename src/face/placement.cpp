#include "face/placement.hpp"

#include <opencv2/imgproc.hpp>

#include "face/boxes.hpp"
#include "image/opencv.hpp"
#include "image/resample.hpp"

namespace facesr {
namespace {

using Complex = std::complex<float>;

/// The mean over frontal portraits, from the centre of YuNet's box in units of its width.
constexpr Landmarks kTypicalLandmarks{
    {{-0.23F, -0.16F}, {0.23F, -0.16F}, {0, 0.13F}, {-0.21F, 0.32F}, {0.21F, 0.32F}}};

Complex as_complex(Point point) { return {point.x, point.y}; }

Complex mean_point(const Landmarks& points, int count) {
  Complex sum = 0;
  for (int i = 0; i < count; ++i) sum += as_complex(points[i]);
  return sum / static_cast<float>(count);
}

}  // namespace

Similarity Similarity::fit(const Landmarks& from, const Landmarks& to, int count) {
  const Complex from_mean = mean_point(from, count);
  const Complex to_mean = mean_point(to, count);
  Complex covariance = 1e-12F;  // Coincident points then give a shift.
  float variance = 1e-12F;
  for (int i = 0; i < count; ++i) {
    const Complex offset = as_complex(from[i]) - from_mean;
    covariance += std::conj(offset) * (as_complex(to[i]) - to_mean);
    variance += std::norm(offset);
  }
  const Complex factor = covariance / variance;
  return {factor, to_mean - factor * from_mean};
}

Landmarks typical_landmarks(const Box& box) {
  const Similarity to_box{box.width, as_complex(centre_of(box))};
  Landmarks landmarks;
  std::ranges::transform(kTypicalLandmarks, landmarks.begin(), to_box);
  return landmarks;
}

Landmarks landmarks_of(const Face& face) {
  return face.landmarks ? *face.landmarks : typical_landmarks(face.box);
}

Landmarks standard_landmarks(Size frame) {
  const Box all = as_box(whole(frame));
  const float width = std::min(0.8F * all.width, 0.72F * all.height);
  return typical_landmarks(box_around(centre_of(all), width, width));
}

float face_width(const Landmarks& landmarks) {
  return Similarity::fit(kTypicalLandmarks, landmarks).zoom();
}

float turn_of(const Landmarks& landmarks) {
  const auto& [left_eye, right_eye, nose, left_mouth, right_mouth] = landmarks;
  const Complex eyes = (as_complex(left_eye) + as_complex(right_eye)) / 2.F;
  const Complex mouth = (as_complex(left_mouth) + as_complex(right_mouth)) / 2.F;
  const Complex down = std::polar(1.F, std::arg(mouth - eyes));
  const auto sideways = [&](Complex offset) { return std::abs((offset / down).imag()); };
  return sideways(as_complex(nose) - eyes) / (sideways(as_complex(left_eye) - eyes) + 1e-6F);
}

Plane warp(const Plane& source, const Similarity& to_result, Size size) {
  // Our resampler does the zoom, since OpenCV's warp does not antialias; the warp only turns.
  const Box from = as_box(whole(size_of(source)));
  const float zoom = std::min(to_result.zoom(), 1.F);
  const Plane shrunk = resize(
      source, size_of(enclose({0, 0, from.width * zoom, from.height * zoom})), Kernel::lanczos);
  const float across = static_cast<float>(width_of(shrunk)) / from.width;
  const float down = static_cast<float>(height_of(shrunk)) / from.height;

  const Similarity back = to_result.inverse();
  const Point first = back({0.5F, 0.5F});
  const cv::Matx23f to_shrunk(across * back.factor.real(), -across * back.factor.imag(),
                              across * first.x - 0.5F, down * back.factor.imag(),
                              down * back.factor.real(), down * first.y - 0.5F);
  Plane result(size.height, size.width);
  cv::warpAffine(as_mat(shrunk), as_mat(result), to_shrunk, {size.width, size.height},
                 cv::INTER_CUBIC | cv::WARP_INVERSE_MAP, cv::BORDER_REPLICATE);
  return result;
}

}  // namespace facesr
