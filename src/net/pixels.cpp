#include "net/pixels.hpp"

#include <opencv2/imgproc.hpp>

#include "image/opencv.hpp"
#include "image/resample.hpp"

namespace facesr {
namespace {

/// The sum, up to 1, of the steps between neighbouring pixels within `radius` of each pixel.
Plane variation(std::initializer_list<Plane> planes, int radius) {
  const auto [width, height] = size_of(*planes.begin());
  Plane steps = Plane::Zero(height, width);
  for (const Plane& plane : planes) {
    steps.rightCols(width - 1) += (plane.rightCols(width - 1) - plane.leftCols(width - 1)).abs();
    steps.bottomRows(height - 1) +=
        (plane.bottomRows(height - 1) - plane.topRows(height - 1)).abs();
  }
  // Whole numbers keep a running sum exact, so that it returns to zero.
  constexpr float kLevels = 255;
  cv::Mat counts;
  as_mat(steps).convertTo(counts, CV_8U, kLevels);
  cv::boxFilter(counts, counts, -1, {2 * radius, 2 * radius}, {radius - 1, radius - 1}, false);
  counts.convertTo(as_mat(steps), CV_32F, 1 / kLevels);
  return steps;
}

/// A fixed `kSide` makes each row of a cell one vector.
template <int kSide>
void add_cells(const float* cells, int side, int stride, const DetailGain& gain, Planes& high) {
  using Row = Eigen::Array < float, 1, kSide, Eigen::RowMajor, 1, kSide<0 ? kMaxScale : kSide>;
  const int area = side * side, across = width_of(gain.luma) / stride;
  for (int y = 0; y < height_of(high[0]); ++y) {
    const float* cell = cells + std::ptrdiff_t{3} * area * across * (y / side) + y % side * side;
    const float* luma_gains = &gain.luma(y / side * stride, 0);
    const float* colour_gains = &gain.colour(y / side * stride, 0);
    std::array<float*, 3> rows{};
    for (std::size_t c = 0; c < high.size(); ++c) rows[c] = &high[c](y, 0);
    for (int x = 0; x < across; ++x, cell += 3 * area) {
      const Row red = Row::Map(cell, side), green = Row::Map(cell + area, side),
                blue = Row::Map(cell + 2 * area, side);
      const float colour_gain = kDetailUnit * colour_gains[x * stride];
      const Row common = (kDetailUnit * luma_gains[x * stride] - colour_gain) *
                         (kLumaWeights[0] * red + kLumaWeights[1] * green + kLumaWeights[2] * blue);
      Row::Map(rows[0] + x * side, side) += common + colour_gain * red;
      if (rows[1] == nullptr) continue;
      Row::Map(rows[1] + x * side, side) += common + colour_gain * green;
      Row::Map(rows[2] + x * side, side) += common + colour_gain * blue;
    }
  }
}

}  // namespace

void write_inputs(const Planes& picture, std::span<float* const> inputs) {
  float* out = inputs[0];
  const auto channel = [&](std::size_t c) {
    return picture[std::min(c, picture.size() - 1)].data();
  };
  const std::array channels{channel(0), channel(1), channel(2)};
  for (Eigen::Index i = 0; i < picture[0].size(); ++i) {
    for (const float* values : channels) *out++ = (values[i] - kMidGrey) / kInputUnit;
  }
  if (inputs.size() > 1) write_inputs(resize(picture, size_of(picture[0]) / 2), inputs.subspan(1));
}

DetailGain::DetailGain(const Planes& picture, int radius)
    : luma(variation({facesr::luma(picture)}, radius)),
      colour(picture.size() < 3
                 ? Plane(0 * luma)
                 : variation({picture[0] - picture[1], picture[2] - picture[1]}, radius)) {}

void add_detail(const float* output, int stride, const DetailGain& gain, Planes& high) {
  const int side = stride * width_of(high[0]) / width_of(gain.luma);
  const auto add = side == 1   ? add_cells<1>
                   : side == 2 ? add_cells<2>
                   : side == 4 ? add_cells<4>
                               : add_cells<Eigen::Dynamic>;
  add(output, side, stride, gain, high);
}

}  // namespace facesr
