#include "trainer/winograd_gradient.hpp"

#include <hwy/aligned_allocator.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "trainer/winograd_gradient.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include "net/winograd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace facesr::HWY_NAMESPACE {

/// The floats from one frequency's tiles to the next's. More tiles at a time than the convolution
/// takes, since each round rewrites every sum.
constexpr std::ptrdiff_t kRoom = 4096;
constexpr std::ptrdiff_t kGradientPitch = kRoom + 16;

/// Four samples to six frequencies: the transpose of the convolution's last step.
template <class Read>
HWY_INLINE void spread(const Read& read, float* out, std::ptrdiff_t step) {
  const auto d0 = read(0), d1 = read(1), d2 = read(2), d3 = read(3);
  const auto even = hn::Add(d0, d2), odd = hn::Add(d1, d3);
  const auto far_even = times_plus(4, d2, d0), far_odd = times_plus(4, d3, d1);
  store(d0, out);
  store(hn::Add(even, odd), out + step);
  store(hn::Sub(even, odd), out + 2 * step);
  store(times_plus(2, far_odd, far_even), out + 3 * step);
  store(times_plus(-2, far_odd, far_even), out + 4 * step);
  store(d3, out + 5 * step);
}

void spread_tile(const TiledMaps& maps, int index, float* HWY_RESTRICT out) {
  constexpr std::ptrdiff_t kSlot = hn::MaxLanes(Wide());
  const Wide tag;
  const std::pair<int, Rect> tile = maps.tile(index);
  const Rect known = intersect(tile.second, whole(maps.size));
  const float* first = maps.at(tile.first, known);
  const std::ptrdiff_t channels = maps.channels, stride = maps.stride();
  HWY_ALIGN float rows[24 * kSlot];
  for (int c = 0; c < channels; c += lanes(tag)) {
    for (int y = 0; y < 4; ++y) {
      const auto read = [&](int x) HWY_ATTR {
        return y < known.height && x < known.width
                   ? hn::LoadU(tag, first + y * stride + x * channels + c)
                   : hn::Zero(tag);
      };
      spread(read, rows + kSlot * 6 * y, kSlot);
    }
    for (int x = 0; x < 6; ++x) {
      spread([&](int y) HWY_ATTR { return hn::LoadU(tag, rows + kSlot * (6 * y + x)); },
             out + x * kGradientPitch + c, 6 * kGradientPitch);
    }
  }
}

void accumulate(const TiledMaps& input, const TiledMaps& gradient, float* sums, float* bias) {
  const Wide tag;
  const int inputs = input.channels, outputs = gradient.channels, total = input.tile_count();
  const int batch = std::min<int>(48, kRoom / std::max(inputs, outputs));
  // Loads that straddle two cache lines cost double.
  const auto scratch = hwy::AllocateAligned<float>(2 * 36 * kGradientPitch);
  float* const left = scratch.get();
  float* const right = left + 36 * kGradientPitch;
  for (int first = 0; first < total; first += batch) {
    const int count = std::min(batch, total - first);
    for (int t = 0; t < count; ++t)
      analyse_tile<kGradientPitch>(input, first + t, right, left + t * inputs);
    for (int t = 0; t < count; ++t) {
      spread_tile(gradient, first + t, right + t * outputs);
      // The second frequency each way is the sum of the tile.
      for (int c = 0; c < outputs; c += lanes(tag))
        store(hn::Add(hn::LoadU(tag, bias + c),
                      hn::LoadU(tag, right + 7 * kGradientPitch + t * outputs + c)),
              bias + c);
    }
    for (int frequency = 0; frequency < 36; ++frequency) {
      const std::ptrdiff_t tiles = frequency * kGradientPitch;
      for_each_block(outputs, [&](int c, auto vectors) HWY_ATTR {
        constexpr int kRows = kOneVectorToAPanel ? 8 : 4;
        for (int i = 0; i < inputs; i += kRows) {
          float* block = sums + (frequency * inputs + i) * outputs + c;
          multiply_block<kRows, vectors>(
              {left + tiles + i, 1, inputs}, {right + tiles + c, lanes(tag), outputs}, count,
              block + inputs * outputs, [&](int row, int column, auto sum) HWY_ATTR {
                float* place = block + row * outputs + column;
                store(hn::Add(sum, hn::LoadU(tag, place)), place);
              });
        }
      });
    }
  }
}

}  // namespace facesr::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace facesr {

HWY_EXPORT(accumulate);

void winograd_gradient(const TiledMaps& input, const TiledMaps& output_gradient, float* weights,
                       float* bias) {
  const int inputs = input.channels, outputs = output_gradient.channels;
  Matrix sums = Matrix::Zero(36, inputs * outputs);
  std::fill_n(bias, outputs, 0.F);
  HWY_DYNAMIC_DISPATCH(accumulate)(input, output_gradient, sums.data(), bias);
  const Matrix taps = column_products(WinogradConvolution::kernel_transform(), sums);
  for (int i = 0; i < inputs; ++i) {
    for (int output = 0; output < outputs; ++output) {
      for (int tap = 0; tap < 9; ++tap)
        weights[(output * inputs + i) * 9 + tap] = taps(tap, i * outputs + output);
    }
  }
}

}  // namespace facesr
#endif
