#include "image/damage.hpp"

#include <numbers>
#include <opencv2/imgproc.hpp>

#include "base/matrix.hpp"
#include "image/opencv.hpp"
#include "image/resample.hpp"

namespace facesr::damage {
namespace {

/// A square that reaches `radius` from its centre, with each pixel's value of `weight(x, y)`.
template <class Weight>
Plane spread_of(float radius, const Weight& weight) {
  const int half = static_cast<int>(std::ceil(radius));
  const Plane spread = Plane::NullaryExpr(2 * half + 1, 2 * half + 1, [&](int y, int x) {
    return weight(static_cast<float>(x - half), static_cast<float>(y - half));
  });
  return spread / spread.sum();
}

Plane unit_noise(Size size, float clumping, Random& random) {
  Plane noise(size.height, size.width);
  for (float& value : noise.reshaped<Eigen::RowMajor>()) value = random.normal();
  if (clumping <= 0) return noise;
  noise = gaussian_blur(noise, clumping);
  return noise / std::sqrt(noise.square().mean());
}

/// A row for each pixel.
Matrix pixels_of(const Planes& planes) {
  Matrix pixels(planes[0].size(), planes.size());
  for (int c = 0; c < std::ssize(planes); ++c)
    pixels.col(c) = planes[c].reshaped<Eigen::RowMajor>();
  return pixels;
}

int nearest_row(const Matrix& rows, const Eigen::Ref<const Vector>& wanted) {
  int nearest = 0;
  (rows.rowwise() - wanted).rowwise().squaredNorm().minCoeff(&nearest);
  return nearest;
}

}  // namespace

Plane oval_spread(float long_sigma, float short_sigma, float angle) {
  return spread_of(3 * long_sigma, [=](float x, float y) {
    const float along = (x * std::cos(angle) + y * std::sin(angle)) / long_sigma;
    const float across = (y * std::cos(angle) - x * std::sin(angle)) / short_sigma;
    return std::exp(-0.5F * (along * along + across * across));
  });
}

Plane disc_spread(float radius) {
  return spread_of(radius, [=](float x, float y) {
    return std::clamp(radius + 0.5F - std::hypot(x, y), 0.F, 1.F);
  });
}

Plane motion_spread(float length, float angle, float bend) {
  const int steps = 2 * static_cast<int>(length) + 4;
  Eigen::ArrayXf xs = Eigen::ArrayXf::Zero(steps + 1), ys = xs;
  for (int i = 0; i < steps; ++i) {
    const float heading = angle + bend * static_cast<float>(i) / static_cast<float>(steps);
    xs[i + 1] = xs[i] + length / static_cast<float>(steps) * std::cos(heading);
    ys[i + 1] = ys[i] + length / static_cast<float>(steps) * std::sin(heading);
  }
  xs -= xs.mean();
  ys -= ys.mean();
  return spread_of(xs.abs().max(ys.abs()).maxCoeff(), [&](float x, float y) {
    return ((1 - (xs - x).abs()).max(0.F) * (1 - (ys - y).abs()).max(0.F)).sum();
  });
}

void blur(Planes& planes, const Plane& spread) {
  for (Plane& plane : planes) {
    Plane soft(plane.rows(), plane.cols());
    cv::filter2D(as_mat(plane), as_mat(soft), -1, as_mat(spread), {-1, -1}, 0, cv::BORDER_REFLECT);
    plane = std::move(soft);
  }
}

void add_noise(Planes& planes, const Noise& noise, Random& random) {
  const auto draw = [&] { return unit_noise(size_of(planes[0]), noise.clumping, random); };
  const Plane common =
      noise.colour < 1 ? std::sqrt(1 - noise.colour * noise.colour) * draw() : Plane(0 * planes[0]);
  for (Plane& plane : planes) {
    const Plane sigma = noise.sigma * (1 + noise.shot * (plane.max(0.F) / 128 - 1)).sqrt();
    plane += sigma * (noise.colour > 0 ? Plane(common + noise.colour * draw()) : common);
  }
}

void demosaic(Planes& planes, bool along_edges) {
  if (planes.size() < 3) return;
  // OpenCV only copies its outermost pixels, so they are added here and dropped afterwards.
  const Rect inner{2, 2, width_of(planes[0]), height_of(planes[0])};
  const Planes padded = crop_replicating(planes, grow(whole(size_of(inner)), 2));
  const Plane mosaic = Plane::NullaryExpr(padded[0].rows(), padded[0].cols(), [&](int y, int x) {
    return padded[y % 2 + x % 2](y, x);
  });
  Image colour(size_of(mosaic), 3, Depth::uint16);
  cv::cvtColor(as_mat(to_image({mosaic}, Depth::uint16)), as_mat(colour),
               along_edges ? cv::COLOR_BayerBG2RGB_EA : cv::COLOR_BayerBG2RGB);
  planes = read_planes(colour.view().crop(inner));
}

void denoise(Planes& planes, float threshold) {
  const SeparableFilter nearby = gaussian(size_of(planes[0]), 1);
  const Plane grey = luma(planes);
  const Plane variance = (nearby(Plane(grey.square())) - nearby(grey).square()).max(0.F);
  const Plane smoothing = threshold * threshold / (threshold * threshold + variance);
  for (Plane& plane : planes) plane += smoothing * (nearby(plane) - plane);
}

void sharpen(Planes& planes, float sigma, float amount, bool luma_only) {
  const Plane grey = luma(planes);
  for (Plane& plane : planes) {
    const Plane& source = luma_only ? grey : plane;
    plane += amount * (source - gaussian_blur(source, sigma));
  }
}

void bleed_colour(Planes& planes, float sigma_across, float sigma_down) {
  const Plane grey = luma(planes);
  const SeparableFilter bleed{gaussian(size_of(grey), sigma_across).across,
                              gaussian(size_of(grey), sigma_down).down};
  for (Plane& plane : planes) plane = grey + bleed(Plane(plane - grey));
}

void keep_one_field(Planes& planes) {
  for (Plane& plane : planes) {
    for (int y = 1; y + 1 < height_of(plane); y += 2)
      plane.row(y) = (plane.row(y - 1) + plane.row(y + 1)) / 2;
  }
}

void halftone(Planes& planes, float period, float angle, float depth) {
  constexpr float kPi = std::numbers::pi_v<float>;
  for (Plane& plane : planes) {
    const float cosine = 2 * kPi / period * std::cos(angle),
                sine = 2 * kPi / period * std::sin(angle);
    const Plane dots = Plane::NullaryExpr(plane.rows(), plane.cols(), [=](int row, int column) {
      const auto x = static_cast<float>(column), y = static_cast<float>(row);
      return (std::cos(x * cosine + y * sine) + std::cos(y * cosine - x * sine)) / 2;
    });
    // The screen shows most in the mid-tones, and averages to nothing.
    plane += 2 * depth * plane.min(255 - plane).max(0.F) * dots.max(-0.5F).min(0.5F);
    angle += kPi / 6;
  }
}

void posterise(Planes& planes, float step, bool dither) {
  const Plane bayer{{0, 8, 2, 10}, {12, 4, 14, 6}, {3, 11, 1, 9}, {15, 7, 13, 5}};
  const Plane offset = Plane::NullaryExpr(planes[0].rows(), planes[0].cols(), [&](int y, int x) {
    return dither ? (bayer(y % 4, x % 4) + 0.5F) / 16 : 0.5F;
  });
  for (Plane& plane : planes) plane = (plane / step + offset).floor() * step;
}

void palettise(Planes& planes, int colours, float diffusion, Random& random) {
  Matrix pixels = pixels_of(planes);
  Matrix palette(colours, pixels.cols());
  for (auto colour : palette.rowwise()) colour = pixels.row(random.below(pixels.rows()));
  for (int i = 0; i < 8 * colours; ++i) {
    const auto pixel = pixels.row(random.below(pixels.rows()));
    auto colour = palette.row(nearest_row(palette, pixel));
    colour += (pixel - colour) / 4;
  }
  // Floyd and Steinberg's shares. They wrap round the sides, which does no harm.
  const int width = width_of(planes[0]);
  const std::array<std::pair<int, float>, 4> shares{
      {{1, 7}, {width - 1, 3}, {width, 5}, {width + 1, 1}}};
  for (int i = 0; i < pixels.rows(); ++i) {
    pixels.row(i) = pixels.row(i).cwiseMax(0).cwiseMin(255);
    const auto colour = palette.row(nearest_row(palette, pixels.row(i)));
    for (const auto& [offset, share] : shares) {
      if (i + offset < pixels.rows())
        pixels.row(i + offset) += diffusion * share / 16 * (pixels.row(i) - colour);
    }
    for (int c = 0; c < std::ssize(planes); ++c) planes[c](i) = colour[c];
  }
}

void speckle(Planes& planes, float density, Random& random) {
  const int count = static_cast<int>(std::ceil(density * static_cast<float>(planes[0].size())));
  for (int i = 0; i < count; ++i) {
    const int place = random.below(planes[0].size());
    const float tone = random.one_of({0.F, 255.F}), opacity = random.uniform(0.3F, 1);
    for (Plane& plane : planes) plane(place) += opacity * (tone - plane(place));
  }
}

}  // namespace facesr::damage
