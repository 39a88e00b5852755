#include "patch/grid.hpp"

#include "base/fail.hpp"
#include "base/simd.hpp"

namespace facesr {
namespace {

std::vector<int> patch_starts(int length, PatchShape shape) {
  std::vector<int> starts;
  for (int start = 0; start + shape.side < length; start += shape.side - shape.overlap) {
    starts.push_back(start);
  }
  starts.push_back(length - shape.side);
  return starts;
}

int nearest_start(const std::vector<int>& starts, float wanted) {
  const auto distance = [wanted](int start) {
    return std::abs(static_cast<float>(start) - wanted);
  };
  return static_cast<int>(std::ranges::min_element(starts, {}, distance) - starts.begin());
}

Eigen::ArrayXf inverse_coverage(const std::vector<int>& starts, int side, int scale) {
  Eigen::ArrayXf coverage = Eigen::ArrayXf::Zero((starts.back() + side) * scale);
  for (const int start : starts) coverage.segment(start * scale, side * scale) += 1;
  return coverage.inverse();
}

}  // namespace

PatchGrid::PatchGrid(Size size, PatchShape shape) : size_(size), shape_(shape) {
  require(shape.overlap < shape.side, "overlap is {}, but must be less than patch, which is {}",
          shape.overlap, shape.side);
  require(shape.side <= std::min(size.width, size.height),
          "patch is {}, but the low-resolution frame is only {}x{}", shape.side, size.width,
          size.height);
  lefts_ = patch_starts(size.width, shape);
  tops_ = patch_starts(size.height, shape);
}

Point PatchGrid::centre(int index) const {
  const Rect area = patch(index);
  const float half = static_cast<float>(shape_.side) / 2;
  return {static_cast<float>(area.x) + half, static_cast<float>(area.y) + half};
}

int PatchGrid::nearest(Point point) const {
  const float half = static_cast<float>(shape_.side) / 2;
  return nearest_start(tops_, point.y - half) * static_cast<int>(lefts_.size()) +
         nearest_start(lefts_, point.x - half);
}

Matrix PatchGrid::extract(const Plane& plane, int scale) const {
  Matrix patches(count(), shape_.area() * scale * scale);
  for (int index = 0; index < count(); ++index) {
    copy_patch(plane, patch(index) * scale, &patches(index, 0));
  }
  return patches;
}

Plane PatchGrid::merge(const MatrixView& patches, int scale) const {
  return merge_each(scale, [&](int index, Vector& pixels) { pixels = patches.row(index); });
}

void PatchGrid::add(const float* pixels, Rect area, Plane& sum) {
  simd::add_patch(pixels, area.width, &sum(area.y, area.x), width_of(sum));
}

void PatchGrid::divide_by_coverage(Plane& sum, int scale) const {
  const Eigen::ArrayXf across = inverse_coverage(lefts_, shape_.side, scale);
  const Eigen::ArrayXf down = inverse_coverage(tops_, shape_.side, scale);
  for (int y = 0; y < height_of(sum); ++y) sum.row(y) *= down[y] * across.transpose();
}

}  // namespace facesr
