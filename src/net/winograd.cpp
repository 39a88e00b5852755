#include "net/winograd.hpp"

#include <algorithm>

#include "image/geometry.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "net/winograd.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace facesr::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Job = WinogradConvolution::Job;
using Tag = hn::CappedTag<float, 8>;
using Vec = hn::Vec<Tag>;

constexpr int kPanel = WinogradConvolution::kPanel;
constexpr int kMostChannels = 384;
/// The floats from one frequency's tiles to the next's: room for six of the widest, and an offset
/// so that they fall in different sets of the cache. As a constant it costs no registers.
constexpr std::ptrdiff_t kPitch = 6 * kMostChannels + 16;

/// How many tiles are transformed at a time. Few stay in the cache; many share the reading of
/// weights that do not.
int tiles_at_a_time(const Job& job) {
  const int widest = std::max(job.inputs, job.outputs);
  return std::min(job.inputs * job.outputs > 48 * 48 ? 24 : 12, kMostChannels / widest * 6);
}

HWY_INLINE int lanes() { return static_cast<int>(hn::Lanes(Tag())); }
HWY_INLINE Vec load(const float* from) { return hn::LoadU(Tag(), from); }
HWY_INLINE void store(Vec value, float* to) { hn::StoreU(value, Tag(), to); }
HWY_INLINE Vec times_plus(float factor, Vec value, Vec addend) {
  return hn::MulAdd(hn::Set(Tag(), factor), value, addend);
}

/// Six samples to six frequencies.
template <class Read>
HWY_INLINE void analyse(const Read& read, float* out, std::ptrdiff_t step) {
  const Vec d0 = read(0), d1 = read(1), d2 = read(2), d3 = read(3), d4 = read(4), d5 = read(5);
  const Vec even = times_plus(-4, d2, d4), odd = times_plus(-4, d1, d3);
  const Vec near_even = hn::Sub(d4, d2), near_odd = hn::Sub(d3, d1);
  store(times_plus(4, d0, times_plus(-5, d2, d4)), out);
  store(hn::Add(even, odd), out + step);
  store(hn::Sub(even, odd), out + 2 * step);
  store(times_plus(2, near_odd, near_even), out + 3 * step);
  store(times_plus(-2, near_odd, near_even), out + 4 * step);
  store(times_plus(4, d1, times_plus(-5, d3, d5)), out + 5 * step);
}

/// Six frequencies to four samples.
template <class Write>
HWY_INLINE void synthesise(const float* in, std::ptrdiff_t step, const Write& write) {
  const Vec m1 = load(in + step), m2 = load(in + 2 * step), m3 = load(in + 3 * step),
            m4 = load(in + 4 * step);
  const Vec sum = hn::Add(m1, m2), difference = hn::Sub(m1, m2);
  const Vec far_sum = hn::Add(m3, m4), far_difference = hn::Sub(m3, m4);
  write(0, hn::Add(load(in), hn::Add(sum, far_sum)));
  write(1, times_plus(2, far_difference, difference));
  write(2, times_plus(4, far_sum, sum));
  write(3, times_plus(8, far_difference, hn::Add(difference, load(in + 5 * step))));
}

/// 6x6 pixels, whose rows are `stride` floats apart, to 36 frequencies.
HWY_INLINE void analyse_patch(const float* HWY_RESTRICT patch, std::ptrdiff_t stride,
                              std::ptrdiff_t channels, float* HWY_RESTRICT out) {
  HWY_ALIGN float rows[36 * 8];
  for (int c = 0; c < channels; c += lanes()) {
    const float* row = patch + c;
    // Unrolled, its 36 addresses would spill.
    HWY_UNROLL(1)
    for (int y = 0; y < 6; ++y, row += stride)
      analyse([&](int x) HWY_ATTR { return load(row + x * channels); }, rows + 8 * 6 * y, 8);
    for (int x = 0; x < 6; ++x)
      analyse([&](int y) HWY_ATTR { return load(rows + 8 * (6 * y + x)); }, out + x * kPitch + c,
              6 * kPitch);
  }
}

void analyse_tile(const Job& job, Rect tile, float* spare, float* out) {
  const std::ptrdiff_t channels = job.inputs, stride = channels * job.size.width;
  const Rect read = grow(tile, 1), known = intersect(read, whole(job.size));
  const float* first = job.in + known.y * stride + known.x * channels;
  if (known == read) return analyse_patch(first, stride, channels, out);
  std::fill_n(spare, 36 * channels, 0.F);
  const Rect place = relative_to(read, known);
  for (int y = 0; y < known.height; ++y) {
    std::copy_n(first + y * stride, known.width * channels,
                spare + (6 * (place.y + y) + place.x) * channels);
  }
  analyse_patch(spare, 6 * channels, channels, out);
}

/// 36 frequencies to 4x4 pixels, of one vector's worth of channels.
HWY_INLINE void synthesise_patch(const float* HWY_RESTRICT in, Vec bias, float* HWY_RESTRICT out) {
  HWY_ALIGN float columns[24 * 8];
  for (int x = 0; x < 6; ++x) {
    synthesise(in + x * kPitch, 6 * kPitch,
               [&](int y, Vec value) HWY_ATTR { store(value, columns + 8 * (6 * y + x)); });
  }
  for (int y = 0; y < 4; ++y) {
    synthesise(columns + 8 * 6 * y, 8, [&](int x, Vec value) HWY_ATTR {
      store(hn::Add(value, bias), out + 8 * (4 * y + x));
    });
  }
}

template <Layer::Write kWrite>
void synthesise_tile(const Job& job, const float* in, Rect tile) {
  constexpr bool kGated = kWrite == Layer::Write::gate;
  const std::ptrdiff_t channels = job.outputs / (kGated ? 2 : 1);
  const std::ptrdiff_t stride = channels * job.size.width;
  const Rect kept = intersect(tile, whole(job.size));
  float* const first = job.out + kept.y * stride + kept.x * channels;
  HWY_ALIGN float values[16 * 8], gates[16 * 8];
  for (int c = 0; c < channels; c += lanes()) {
    synthesise_patch(in + c, load(job.bias + c), values);
    if (kGated) synthesise_patch(in + channels + c, load(job.bias + channels + c), gates);
    for (int y = 0; y < kept.height; ++y) {
      for (int x = 0; x < 4 && x < kept.width; ++x) {
        float* pixel = first + y * stride + x * channels + c;
        Vec value = load(values + 8 * (4 * y + x));
        if (kWrite == Layer::Write::rectify) value = hn::Max(value, hn::Zero(Tag()));
        if (kWrite == Layer::Write::add) value = hn::Add(value, load(pixel));
        if (kGated) {
          const Vec gate = load(gates + 8 * (4 * y + x));
          value = hn::Div(hn::Mul(value, gate), hn::Add(hn::Abs(gate), hn::Set(Tag(), 1)));
        }
        store(value, pixel);
      }
    }
  }
}

/// Six rows of `tiles` times two vectors' worth of columns of `weights`, all held in registers.
HWY_INLINE void multiply_block(const float* tiles, const float* weights, std::ptrdiff_t inputs,
                               std::ptrdiff_t outputs, float* out) {
  Vec a0 = hn::Zero(Tag()), a1 = a0, a2 = a0, a3 = a0, a4 = a0, a5 = a0;
  Vec b0 = a0, b1 = a0, b2 = a0, b3 = a0, b4 = a0, b5 = a0;
  const auto each_row = [&](const auto& visit) HWY_ATTR {
    visit(0, a0, b0), visit(1, a1, b1), visit(2, a2, b2), visit(3, a3, b3), visit(4, a4, b4),
        visit(5, a5, b5);
  };
  HWY_UNROLL(4)
  for (std::ptrdiff_t k = 0; k < inputs; ++k) {
    const Vec first = load(weights + k * kPanel), second = load(weights + k * kPanel + lanes());
    each_row([&](int row, Vec& a, Vec& b) HWY_ATTR {
      a = times_plus(tiles[row * inputs + k], first, a);
      b = times_plus(tiles[row * inputs + k], second, b);
    });
  }
  each_row([&](int row, Vec& a, Vec& b) HWY_ATTR {
    store(a, out + row * outputs);
    store(b, out + row * outputs + lanes());
  });
}

HWY_INLINE void prefetch(const float* map, Size size, std::ptrdiff_t channels, Rect tile) {
  constexpr int kLine = 16;
  const Rect area = intersect(tile, whole(size));
  for (std::ptrdiff_t y = area.y; y < area.y + area.height; ++y) {
    for (int i = 0; i < area.width * channels; i += kLine)
      __builtin_prefetch(map + (y * size.width + area.x) * channels + i, 0, 2);
  }
}

void convolve(const Job& job) {
  using enum Layer::Write;
  const auto finish = job.write == rectify ? synthesise_tile<rectify>
                      : job.write == gate  ? synthesise_tile<gate>
                      : job.write == add   ? synthesise_tile<add>
                                           : synthesise_tile<replace>;
  const int across = (job.size.width + 3) / 4;
  const int total = across * ((job.size.height + 3) / 4);
  const auto tile = [across](int index) {
    return Rect{index % across * 4, index / across * 4, 4, 4};
  };
  const int written = job.outputs / (job.write == gate ? 2 : 1);
  const int batch = tiles_at_a_time(job);
  float* analysed = job.scratch;
  float* products = analysed + 36 * kPitch;
  for (int first = 0; first < total; first += batch) {
    const int count = std::min(batch, total - first);
    // The last tile is repeated to fill the last block of six.
    for (int t = 0; t < round_up(count, 6); ++t) {
      analyse_tile(job, tile(std::min(first + t, total - 1)), products, analysed + t * job.inputs);
    }
    for (int frequency = 0; frequency < 36; ++frequency) {
      // While the multiplier is busy, memory is idle: fetch what the next transforms will touch.
      if (frequency < count) {
        prefetch(job.out, job.size, written, tile(first + frequency));
        prefetch(job.in, job.size, job.inputs,
                 relative_to({-1, -1}, tile(first + batch + frequency)));
      }
      for (int c = 0; c < job.outputs; c += 2 * lanes()) {
        const float* weights =
            job.weights + (frequency * job.outputs + c / kPanel * kPanel) * job.inputs + c % kPanel;
        for (int t = 0; t < count; t += 6) {
          multiply_block(analysed + frequency * kPitch + t * job.inputs, weights, job.inputs,
                         job.outputs, products + frequency * kPitch + t * job.outputs + c);
        }
      }
    }
    for (int t = 0; t < count; ++t) finish(job, products + t * job.outputs, tile(first + t));
  }
}

}  // namespace facesr::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace facesr {

HWY_EXPORT(convolve);

bool WinogradConvolution::suits(const Layer& layer) {
  return layer.kernel == 3 && layer.stride == 1 && layer.inputs % 8 == 0 &&
         layer.outputs % kPanel == 0 &&
         std::max(layer.inputs, layer.outputs) <= HWY_STATIC_DISPATCH(kMostChannels);
}

WinogradConvolution::WinogradConvolution(const Layer& layer, std::span<const float> weights,
                                         std::vector<float> bias)
    : layer_(layer), bias_(std::move(bias)) {
  const Matrix line =
      Matrix{{6, 0, 0}, {-4, -4, -4}, {-4, 4, -4}, {1, 2, 4}, {1, -2, 4}, {0, 0, 24}} / 24;
  const Matrix square = Matrix::NullaryExpr(36, 9, [&](Eigen::Index to, Eigen::Index from) {
    return line(to / 6, from / 3) * line(to % 6, from % 3);
  });
  Matrix taps(9, layer.inputs * layer.outputs);
  const float* weight = weights.data();
  for (int output = 0; output < layer.outputs; ++output) {
    for (int input = 0; input < layer.inputs; ++input) {
      const int place = (output / kPanel * layer.inputs + input) * kPanel + output % kPanel;
      for (int tap = 0; tap < 9; ++tap) taps(tap, place) = *weight++;
    }
  }
  weights_ = product(square, taps);
}

std::size_t WinogradConvolution::scratch_bytes() {
  return 2 * 36 * HWY_STATIC_DISPATCH(kPitch) * sizeof(float);
}

void WinogradConvolution::run(const float* in, Size size, float* out, float* scratch) const {
  HWY_DYNAMIC_DISPATCH(convolve)
  ({in, out, size, layer_.inputs, layer_.outputs, layer_.write, weights_.data(), bias_.data(),
    scratch});
}

}  // namespace facesr
#endif
