#include "methods/cascade_stage.hpp"

#include "base/simd.hpp"
#include "image/sharpness.hpp"
#include "patch/back_projection.hpp"
#include "patch/grid.hpp"

namespace facesr::cascade {
namespace {

constexpr int kLowArea = 25;
constexpr int kPixelFeatures = kLowArea + 36;
constexpr int kSlopes = 60;
/// Features are in this many grey levels, so that regressors suit half precision.
constexpr float kFeatureUnit = 32;
/// How much place, size and sharpness count in a key, beside the patch's look.
constexpr float kContextWeight = 0.3F;

using SlopesAcross = Eigen::Array<float, 6, 5, Eigen::RowMajor>;
using SlopesDown = Eigen::Array<float, 5, 6, Eigen::RowMajor>;

SlopesAcross centre_weights() {
  constexpr float kSigma = 1.2F;
  const Eigen::Array<float, 6, 1> bell =
      (Eigen::Array<float, 6, 1>::LinSpaced(-2.5F, 2.5F).square() / (-2 * kSigma * kSigma)).exp();
  return bell.matrix() * (bell.head<5>() + bell.tail<5>()).matrix().transpose();
}

/// A tent: neighbouring corrections fade into each other, and their weights sum to one.
Eigen::ArrayXf tent(int scale) {
  const int side = correction_side(scale);
  const float half = static_cast<float>(side - 1) / 2;
  return 1 - Eigen::ArrayXf::LinSpaced(side, -half, half).abs() / static_cast<float>(scale);
}

/// The tents' sum along a line of `length` input pixels; it falls short of one at the ends.
Eigen::ArrayXf tent_coverage(int length, int scale) {
  const Eigen::ArrayXf one = tent(scale);
  Eigen::ArrayXf sum = Eigen::ArrayXf::Zero((length - 1) * scale + one.size());
  for (int i = 0; i < length; ++i) sum.segment(i * scale, one.size()) += one;
  return sum.segment(scale / 2, length * scale);
}

}  // namespace

Regions::Regions(Size frame, int side, int stage)
    : side_(side),
      // Steps of the golden ratio keep successive stages' borders apart.
      offset_(static_cast<int>(std::lround(0.382 * stage * side)) % side),
      cells_{std::max(1, (frame.width + offset_ + side * 2 / 3) / side),
             std::max(1, (frame.height + offset_ + side * 2 / 3) / side)} {}

int Regions::at(Point point) const {
  const auto offset = static_cast<float>(offset_);
  return cell_of(point.y + offset, cells_.height * side_, cells_.height) * cells_.width +
         cell_of(point.x + offset, cells_.width * side_, cells_.width);
}

Point Regions::centre(int region) const {
  const auto middle = [this](int cell) {
    return (static_cast<float>(cell) + 0.5F) * static_cast<float>(side_) -
           static_cast<float>(offset_);
  };
  return {middle(region % cells_.width), middle(region / cells_.width)};
}

StageInput::StageInput(const Plane& low, const Plane& estimate, const Similarity& to_frame)
    : low_(crop_replicating(low, grow(whole(size_of(low)), 2)) / kFeatureUnit),
      half_(crop_replicating(resize(estimate, size_of(low) * 2), grow(whole(size_of(low) * 2), 2)) /
            kFeatureUnit),
      to_frame_(to_frame),
      size_key_(kContextWeight * std::log(to_frame.zoom())),
      sharpness_key_(kContextWeight * sharpness_of(low)) {}

void StageInput::describe(int x, int y, const Regions& regions, int region, float* features,
                          float* key) const {
  static const SlopesAcross across_weights = centre_weights();
  static const SlopesDown down_weights = across_weights.transpose();
  const auto patch = half_.block<6, 6>(2 * y, 2 * x);
  SlopesAcross::Map(key) = (patch.rightCols<5>() - patch.leftCols<5>()) * across_weights;
  SlopesDown::Map(key + kSlopes / 2) = (patch.bottomRows<5>() - patch.topRows<5>()) * down_weights;
  auto slopes = Eigen::Vector<float, kSlopes>::Map(key);
  const float contrast = slopes.norm();
  slopes *= 1 / (contrast + 1);  // Flat patches, whose direction is noise, stay near zero.

  const Point point = in_frame(x, y);
  const Point centre = regions.centre(region);
  const auto place = [&](float offset) {
    return kContextWeight * std::clamp(offset / static_cast<float>(regions.side()), -1.F, 1.F);
  };
  key[kSlopes] = place(point.x - centre.x);
  key[kSlopes + 1] = place(point.y - centre.y);
  key[kSlopes + 2] = size_key_;
  key[kSlopes + 3] = sharpness_key_;

  copy_patch(half_, {2 * x, 2 * y, 6, 6}, copy_patch(low_, {x, y, 5, 5}, features));
  auto pixels = Eigen::Array<float, kPixelFeatures, 1>::Map(features);
  const float mean = pixels.head<kLowArea>().mean();
  pixels -= mean;
  features[kPixelFeatures] = (mean - 128 / kFeatureUnit) / 2;
  features[kPixelFeatures + 1] = contrast;
  features[kPixelFeatures + 2] = 1;
}

Anchors::Anchors(const MatrixView& centres)
    : count_(rows_of(centres)),
      columns_(Matrix::Zero(kKeyLength, round_up(count_, 8))),
      half_norms_(centres.rowwise().squaredNorm() / 2) {
  columns_.leftCols(count_) = centres.transpose();
}

std::array<int, kNearest> Anchors::nearest(const float* key) const {
  std::array<float, kMaxAnchors> products;
  simd::weighted_sum(key, kKeyLength, columns_.data(), columns_of(columns_), products.data());
  std::array<int, kNearest> best{0, 0};
  std::array<float, kNearest> distances{INFINITY, INFINITY};
  for (int anchor = 0; anchor < count_; ++anchor) {
    const float distance = half_norms_[anchor] - products[anchor];
    if (distance < distances[0]) {
      best = {anchor, best[0]};
      distances = {distance, distances[0]};
    } else if (distance < distances[1]) {
      best[1] = anchor;
      distances[1] = distance;
    }
  }
  return best;
}

Plane Stage::correction(const StageInput& input, Size low, int scale) const {
  const int side = correction_side(scale);
  const int area = side * side;
  const Eigen::VectorXf line = tent(scale);
  const Matrix window = line * line.transpose() / kNearest;

  const Rect high = whole(low * scale);
  const Rect bordered = grow(high, scale / 2);
  Plane sum = Plane::Zero(bordered.height, bordered.width);
  std::array<float, kFeatures> features;
  std::array<float, kKeyLength> key;
  Matrix first(side, side);
  Matrix second(side, side);
  for (int y = 0; y < low.height; ++y) {
    for (int x = 0; x < low.width; ++x) {
      const int region = regions.at(input.in_frame(x, y));
      input.describe(x, y, regions, region, features.data(), key.data());
      const auto regress = [&](std::ptrdiff_t anchor, Matrix& out) {
        const std::ptrdiff_t index = region * anchors[region].count() + anchor;
        simd::weighted_sum(features.data(), kFeatures, &regressors[index * kFeatures * area], area,
                           out.data());
      };
      const auto [nearest, next] = anchors[region].nearest(key.data());
      regress(nearest, first);
      regress(next, second);
      first = (first + second).cwiseProduct(window);
      simd::add_patch(first.data(), side, &sum(y * scale, x * scale), width_of(sum));
    }
  }
  Plane result = part(sum, relative_to(bordered, high));
  const Eigen::ArrayXf across = tent_coverage(low.width, scale).inverse();
  const Eigen::ArrayXf down = tent_coverage(low.height, scale).inverse();
  for (int y = 0; y < high.height; ++y) result.row(y) *= down[y] * across.transpose();
  return result;
}

Plane constrained(Plane estimate, const Plane& low, const Camera& camera) {
  if (camera.noise > 0) return estimate;
  const int scale = width_of(estimate) / width_of(low);
  return back_project(estimate, low, camera.shrinker(size_of(estimate), scale), 0, 6);
}

}  // namespace facesr::cascade
