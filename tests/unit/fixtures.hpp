#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstring>

#include "base/matrix.hpp"
#include "base/random.hpp"
#include "facesr/facesr.hpp"
#include "image/plane.hpp"
#include "io/picture_reader.hpp"

namespace facesr {

inline Matrix random_matrix(int rows, int columns, Random& random) {
  return Matrix::NullaryExpr(rows, columns, [&] { return random.normal(); });
}

inline Plane random_plane(Size size, Random& random) {
  return Plane::NullaryExpr(size.height, size.width, [&] { return random.uniform(0, 255); });
}

inline float largest_difference(const Plane& a, const Plane& b) { return (a - b).abs().maxCoeff(); }

/// In grey levels, over every channel.
inline float largest_difference(const ImageView& a, const ImageView& b) {
  const Planes first = read_planes(a);
  const Planes second = read_planes(b);
  float largest = 0;
  for (std::size_t c = 0; c < first.size(); ++c)
    largest = std::max(largest, largest_difference(first[c], second[c]));
  return largest;
}

inline Image sample(const std::string& name) {
  return read_picture(FACESR_SOURCE_DIR "/examples/" + name);
}

inline Image enlarged(const ImageView& image, const UpscalerOptions& options,
                      const Request& request = {}) {
  return Upscaler(options)(image, request).image;
}

/// A cartoon face whose tones and features vary with the seed, as aligned faces do.
inline Image cartoon_face(Size size, int seed) {
  Random random(seed);
  Plane face = Plane::Constant(size.height, size.width, random.uniform(20, 80));
  const auto draw_oval = [&](float x, float y, float across, float down, float tone) {
    x += random.normal(0.012F);
    y += random.normal(0.012F);
    const Eigen::ArrayXf dx = (Eigen::ArrayXf::LinSpaced(size.width, 0, 1) - x) / across;
    const Eigen::ArrayXf dy = (Eigen::ArrayXf::LinSpaced(size.height, 0, 1) - y) / down;
    const Plane radius =
        (dy.square().replicate(1, size.width).rowwise() + dx.square().transpose()).sqrt();
    face += (tone + random.normal(10) - face) *
            ((1 - radius) * across * static_cast<float>(size.width)).max(0.F).min(1.F);
  };
  draw_oval(0.5F, 0.5F, 0.4F, 0.46F, 180);
  draw_oval(0.33F, 0.4F, 0.09F, 0.05F, 50);
  draw_oval(0.67F, 0.4F, 0.09F, 0.05F, 50);
  draw_oval(0.5F, 0.72F, 0.16F, 0.04F, 90);
  return to_image({face});
}

inline std::vector<Image> cartoon_faces(int count, Size size) {
  std::vector<Image> faces;
  faces.reserve(count);
  for (int seed = 0; seed < count; ++seed) faces.push_back(cartoon_face(size, seed));
  return faces;
}

inline Model train_on(const std::vector<Image>& faces, const TrainOptions& options) {
  return train(std::vector<ImageView>(faces.begin(), faces.end()), options).model;
}

/// Matches a function that throws `Error` with this code and these words in its message.
inline auto fails_with(ErrorCode code, const std::string& words) {
  using namespace testing;
  return Throws<Error>(
      AllOf(Property(&Error::code, code), Property(&Error::what, HasSubstr(words))));
}

}  // namespace facesr
