#include "methods/cascade_stage.hpp"

#include "base/simd.hpp"
#include "image/resample.hpp"
#include "patch/grid.hpp"

namespace facesr::cascade {
namespace {
float knob(const char* n, float d) {
  const char* v = getenv(n);
  return v ? atof(v) : d;
}
const float kPositionWeight = knob("POS", 0.3F);
const float kSizeWeight = knob("SIZEW", 0.3F);
const float kFlat = knob("FLAT", 0.5F);

constexpr int kLowArea = 25;
constexpr int kPixelFeatures = kLowArea + 36;
/// Features are in this many grey levels, so that regressors suit half precision.
constexpr float kFeatureUnit = 32;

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
      offset_(stage * (side * 2 / 5 + (side < 5 ? 1 : 0)) % side),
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
      size_key_(kSizeWeight * std::log(to_frame.zoom())) {}

void StageInput::describe(int x, int y, const Regions& regions, int region, float* features,
                          float* key) const {
  using Pixels = Eigen::Array<float, kPixelFeatures, 1>;
  copy_patch(half_, {2 * x, 2 * y, 6, 6}, copy_patch(low_, {x, y, 5, 5}, features));
  auto pixels = Pixels::Map(features);
  const float mean = pixels.head<kLowArea>().mean();
  pixels -= mean;
  features[kPixelFeatures] = 1;
  features[kPixelFeatures + 1] = (mean - 128 / kFeatureUnit) / 2;
  features[kPixelFeatures + 2] = 0;

  Pixels::Map(key) = pixels * (1 / (pixels.matrix().norm() + kFlat));
  const Point point = in_frame(x, y);
  const Point centre = regions.centre(region);
  const auto across = [&](float offset) {
    return kPositionWeight * std::clamp(offset / static_cast<float>(regions.side()), -1.F, 1.F);
  };
  key[kPixelFeatures] = across(point.x - centre.x);
  key[kPixelFeatures + 1] = across(point.y - centre.y);
  key[kPixelFeatures + 2] = size_key_;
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

void Stage::correct(const Plane& low, const Similarity& to_frame, int scale,
                    Plane& estimate) const {
  const int side = correction_side(scale);
  const int area = side * side;
  const Eigen::VectorXf line = tent(scale);
  const Matrix window = line * line.transpose() / kNearest;

  const StageInput input(low, estimate, to_frame);
  Plane sum = Plane::Zero(estimate.rows() + side - scale, estimate.cols() + side - scale);
  std::array<float, kFeatures> features;
  std::array<float, kKeyLength> key;
  Matrix first(side, side);
  Matrix second(side, side);
  for (int y = 0; y < height_of(low); ++y) {
    for (int x = 0; x < width_of(low); ++x) {
      const int region = regions.at(input.in_frame(x, y));
      input.describe(x, y, regions, region, features.data(), key.data());
      const auto regress = [&](std::ptrdiff_t anchor, Matrix& out) {
        simd::weighted_sum(features.data(), kFeatures,
                           &regressors[(first_regressor[region] + anchor) * kFeatures * area], area,
                           out.data());
      };
      const auto [nearest, next] = anchors[region].nearest(key.data());
      regress(nearest, first);
      regress(next, second);
      first = (first + second).cwiseProduct(window);
      simd::add_patch(first.data(), side, &sum(y * scale, x * scale), width_of(sum));
    }
  }
  const Eigen::ArrayXf across = tent_coverage(width_of(low), scale).inverse();
  const Eigen::ArrayXf down = tent_coverage(height_of(low), scale).inverse();
  for (int y = 0; y < height_of(estimate); ++y) {
    estimate.row(y) +=
        sum.row(y + scale / 2).segment(scale / 2, estimate.cols()) * down[y] * across.transpose();
  }
}

}  // namespace facesr::cascade
