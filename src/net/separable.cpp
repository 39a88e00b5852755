#include "net/separable.hpp"

#include <algorithm>
#include <array>

#include "image/geometry.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "net/separable.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include "net/block_product-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace facesr::HWY_NAMESPACE {

/// Each pixel's inputs start `step` floats after the last one's. No output is below `floor`.
void mix_channels(const separable::Convolution& layer, const float* in, int step, int width,
                  float floor, float* out) {
  const std::ptrdiff_t outputs = layer.weights.cols(), inputs = layer.weights.rows();
  const float *const weights = layer.weights.data(), *const bias = layer.bias.data();
  const auto mix = [&](std::ptrdiff_t x, auto pixels) HWY_ATTR {
    for_each_block(static_cast<int>(outputs), [&](int c, auto vectors) HWY_ATTR {
      multiply_block<pixels, vectors>(
          {in + x * step, step, 1}, {weights + c, lanes(Wide()), outputs}, inputs, weights,
          [=](int pixel, int column, auto sum) HWY_ATTR {
            sum = hn::Add(sum, hn::LoadU(Wide(), bias + c + column));
            store(hn::Max(sum, hn::Set(Wide(), floor)), out + (x + pixel) * outputs + c + column);
          });
    });
  };
  int x = 0;
  for (; x + 6 <= width; x += 6) mix(x, std::integral_constant<int, 6>());
  for (; x < width; ++x) mix(x, std::integral_constant<int, 1>());
}

/// The rows have a further pixel at each end.
void filter_channels(const separable::Convolution& layer, std::array<const float*, 3> rows,
                     int width, float floor, float* out) {
  // So much of the rows stays in the nearest cache until every channel has had its turn.
  constexpr int kRun = 24;
  const Wide tag;
  const std::ptrdiff_t channels = layer.weights.cols();
  for (int first = 0; first < width; first += kRun) {
    for (int c = 0; c < channels; c += lanes(tag)) {
      const auto tap = [&](int i) HWY_ATTR { return hn::LoadU(tag, &layer.weights(i, c)); };
      const auto t0 = tap(0), t1 = tap(1), t2 = tap(2), t3 = tap(3), t4 = tap(4), t5 = tap(5),
                 t6 = tap(6), t7 = tap(7), t8 = tap(8), bias = hn::LoadU(tag, &layer.bias[c]);
      // A column is read once, and adds to the three pixels that see it.
      auto two_thirds = bias, third = bias;
      for (int x = first; x < std::min(first + kRun, width) + 2; ++x) {
        const auto read = [&](int y)
                              HWY_ATTR { return hn::LoadU(tag, rows[y] + x * channels + c); };
        const auto top = read(0), middle = read(1), bottom = read(2);
        const auto all =
            hn::MulAdd(t2, top, hn::MulAdd(t5, middle, hn::MulAdd(t8, bottom, two_thirds)));
        two_thirds = hn::MulAdd(t1, top, hn::MulAdd(t4, middle, hn::MulAdd(t7, bottom, third)));
        third = hn::MulAdd(t0, top, hn::MulAdd(t3, middle, hn::MulAdd(t6, bottom, bias)));
        if (x >= first + 2) store(hn::Max(all, hn::Set(tag, floor)), out + (x - 2) * channels + c);
      }
    }
  }
}

/// out = the greatest of each pair of pixels, and of what `out` holds if it is `begun`.
void pool_pairs(const float* in, int channels, int pairs, bool begun, float* out) {
  const Wide tag;
  for (; pairs > 0; --pairs, in += 2 * std::ptrdiff_t{channels}, out += channels) {
    for (int c = 0; c < channels; c += lanes(tag)) {
      const auto most = hn::Max(hn::LoadU(tag, in + c), hn::LoadU(tag, in + channels + c));
      store(begun ? hn::Max(most, hn::LoadU(tag, out + c)) : most, out + c);
    }
  }
}

}  // namespace facesr::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace facesr {

HWY_EXPORT(mix_channels);
HWY_EXPORT(filter_channels);
HWY_EXPORT(pool_pairs);

constexpr float kNoFloor = std::numeric_limits<float>::lowest();

separable::Stage separable::convolving(const Unit& unit, Size size, Stage next) {
  const int channels = columns_of(unit.within.weights);
  // The last three rows, with zeros beyond the map's edges; then the result.
  Matrix rows = Matrix::Zero(4, Eigen::Index{size.width + 2} * channels);
  return
      [=, &unit, rows = std::move(rows), next = std::move(next), y = 0](const float* row) mutable {
        const auto ring = [&](int index) { return rows.row((index + 3) % 3); };
        const auto emit = [&](int at) {
          HWY_DYNAMIC_DISPATCH(filter_channels)
          (unit.within, {ring(at - 1).data(), ring(at).data(), ring(at + 1).data()}, size.width,
           unit.rectifies ? 0 : kNoFloor, rows.row(3).data());
          next(rows.row(3).data());
        };
        HWY_DYNAMIC_DISPATCH(mix_channels)
        (unit.across, row, rows_of(unit.across.weights), size.width, kNoFloor,
         ring(y).data() + channels);
        if (y > 0) emit(y - 1);
        if (++y < size.height) return;
        ring(y).setZero();
        emit(y - 1);
      };
}

separable::Stage separable::pooling(int channels, Size size, Stage next) {
  return [=, result = Vector(size.width / 2 * channels), next = std::move(next),
          begun = false](const float* row) mutable {
    HWY_DYNAMIC_DISPATCH(pool_pairs)(row, channels, size.width / 2, begun, result.data());
    if (begun) next(result.data());
    begun = !begun;
  };
}

void separable::feed(const ImageView& picture, const Convolution& stem, Stage next) {
  const Size size = picture.size() / 2;
  const Strides strides = picture.strides();
  const std::ptrdiff_t colour = picture.channels() == 1 ? 0 : strides.channel;
  // With three rows side by side, each pixel's 27 inputs are in one run.
  Matrix columns = Matrix::Zero(picture.width() + 1, 9);
  Vector result(size.width * stem.weights.cols());
  for (int y = 0; y < size.height; ++y) {
    for (int row = y == 0 ? 1 : 0; row < 3; ++row) {
      const auto* pixel =
          reinterpret_cast<const std::uint8_t*>(picture.data()) + (2 * y + row - 1) * strides.row;
      for (int x = 1; x <= picture.width(); ++x, pixel += strides.pixel) {
        for (int c = 0; c < 3; ++c) columns(x, 3 * row + c) = pixel[c * colour];
      }
    }
    HWY_DYNAMIC_DISPATCH(mix_channels)(stem, columns.data(), 18, size.width, 0, result.data());
    next(result.data());
  }
}

}  // namespace facesr
#endif
