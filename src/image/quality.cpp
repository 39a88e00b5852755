#include "facesr/quality.hpp"

#include <cmath>

#include "base/fail.hpp"
#include "image/degradation.hpp"
#include "image/resample.hpp"

namespace facesr {
namespace {

constexpr int kSsimRadius = 5;
constexpr Size kQualityTile{512, 512};

/// The planes that the protocol compares. Grey beside colour is scored as a colour.
Planes scored_planes(const ImageView& image, bool colour, const Protocol& protocol) {
  Planes planes = read_colour(image);
  if (!colour) return planes;
  if (!protocol.rgb) return {16 + luma(planes) * (219.F / 255)};
  planes.resize(3, Plane(planes[0]));
  return planes;
}

double sum_of_ssim(const Plane& truth, const Plane& result) {
  constexpr float kC1 = 2.55F * 2.55F;
  constexpr float kC2 = 7.65F * 7.65F;
  const Rect valid = grow(whole(size_of(truth)), -kSsimRadius);
  if (is_empty(valid)) return 0;
  const SeparableFilter window = gaussian(size_of(truth), 1.5F);
  const auto local_mean = [&](const Plane& plane) -> Plane {
    const Plane blurred = window(plane);
    return part(blurred, valid);
  };
  // Centring keeps the variances precise.
  const Plane a = truth - 128;
  const Plane b = result - 128;
  const Plane mean_a = local_mean(a);
  const Plane mean_b = local_mean(b);
  const Plane variances = local_mean(a * a + b * b) - mean_a.square() - mean_b.square();
  const Plane covariance = local_mean(a * b) - mean_a * mean_b;
  return ((2 * (mean_a + 128) * (mean_b + 128) + kC1) * (2 * covariance + kC2) /
          (((mean_a + 128).square() + (mean_b + 128).square() + kC1) * (variances + kC2)))
      .cast<double>()
      .sum();
}

}  // namespace

Image degrade(const ImageView& image, std::string_view name, int scale, std::uint64_t seed) {
  check_scale(scale);
  Random random(seed);
  const Size size = image.size() / scale;
  const Degradation degradation = draw_degradation(name, size, scale, random);
  if (is_empty(whole(size))) {
    fail(ErrorCode::bad_picture, "it is {}x{}, too small to shrink by {}", image.width(),
         image.height(), scale);
  }
  // Tiles keep memory flat. Their margin is JPEG's block, so that its grid runs straight through.
  constexpr int kMargin = 16;
  Image result(size, image.channels(), image.depth());
  for (const Rect& tile : split_into_tiles(whole(size), kQualityTile, kMargin)) {
    const Rect window = intersect(grow(tile, kMargin), whole(size));
    const ImageView source = image.crop(window * scale);
    Planes low = degradation.apply(read_colour(source), random);
    if (image.has_alpha()) {
      low.push_back(degradation.camera.shrinker(source.size(), scale)(read_planes(source).back()));
    }
    write_planes(low, relative_to(window, tile), result, tile.x, tile.y);
  }
  return result;
}

std::string Protocol::describe(int channels) const {
  return fmt::format("{}, {} pixels shaved, SSIM with an 11x11 Gaussian over the valid region",
                     channels < 3 ? "grey (0-255)"
                     : rgb        ? "RGB (0-255)"
                                  : "BT.601 luma (16-235)",
                     shave);
}

Score score(const ImageView& truth, const ImageView& result, const Protocol& protocol) {
  require(protocol.shave >= 0, "shave is {}, but must be 0 or more", protocol.shave);
  if (truth.size() != result.size()) {
    fail(ErrorCode::bad_picture, "it is {}x{}, but the truth is {}x{}", result.width(),
         result.height(), truth.width(), truth.height());
  }
  const Rect area = grow(whole(truth.size()), -std::min(protocol.shave, truth.width()));
  if (is_empty(area))
    fail(ErrorCode::bad_picture, "shaving {} pixels leaves nothing", protocol.shave);

  const bool colour = truth.channels() >= 3 || result.channels() >= 3;
  double squared_error = 0;
  double ssim = 0;
  for (const Rect& tile : split_into_tiles(area, kQualityTile)) {
    const Rect window = intersect(grow(tile, kSsimRadius), area);
    const Planes a = scored_planes(truth.crop(window), colour, protocol);
    const Planes b = scored_planes(result.crop(window), colour, protocol);
    const Rect own = relative_to(window, tile);
    const auto planes = static_cast<double>(a.size());
    for (std::size_t c = 0; c < a.size(); ++c) {
      squared_error += (part(a[c], own) - part(b[c], own)).cast<double>().square().sum() / planes;
      ssim += sum_of_ssim(a[c], b[c]) / planes;
    }
  }
  const auto pixels_in = [](Rect rect) { return static_cast<double>(pixel_count(size_of(rect))); };
  const Rect valid = grow(area, -kSsimRadius);
  return {10 * std::log10(255.0 * 255.0 * pixels_in(area) / squared_error),
          is_empty(valid) ? NAN : ssim / pixels_in(valid)};
}

}  // namespace facesr
