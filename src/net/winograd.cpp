#include "net/winograd.hpp"

#include <algorithm>
#include <array>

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

/// Tiles are transformed this many at a time, so that they stay in the cache beside the weights.
constexpr int kTiles = 24;
constexpr int kMostChannels = 512;

/// The floats from one frequency's tiles to the next's, offset so that they fall in different sets
/// of the cache.
constexpr std::ptrdiff_t pitch_for(int channels) { return kTiles * channels + 16; }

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

void analyse_tile(const Job& job, int left, int top, float* out) {
  static constexpr std::array<float, kMostChannels> kZeros{};
  std::array<const float*, 36> pixels;
  for (int i = 0; i < 36; ++i) {
    const std::ptrdiff_t y = top + i / 6 - 1, x = left + i % 6 - 1;
    const bool inside = y >= 0 && x >= 0 && y < job.size.height && x < job.size.width;
    pixels[i] = inside ? job.in + (y * job.size.width + x) * job.inputs : kZeros.data();
  }
  const std::ptrdiff_t pitch = pitch_for(job.inputs);
  HWY_ALIGN float columns[36 * 8];
  for (int c = 0; c < job.inputs; c += static_cast<int>(hn::Lanes(Tag()))) {
    for (int x = 0; x < 6; ++x)
      analyse([&](int y) HWY_ATTR { return load(pixels[6 * y + x] + c); }, columns + 8 * x, 6 * 8);
    for (int y = 0; y < 6; ++y)
      analyse([&](int x) HWY_ATTR { return load(columns + 8 * (6 * y + x)); },
              out + 6 * y * pitch + c, pitch);
  }
}

void synthesise_tile(const Job& job, const float* in, int left, int top) {
  const std::ptrdiff_t pitch = pitch_for(job.outputs);
  const std::ptrdiff_t outputs = job.outputs;
  const int width = std::min(4, job.size.width - left);
  const Layer::Write write = job.write;
  HWY_ALIGN float columns[24 * 8];
  for (int c = 0; c < outputs; c += static_cast<int>(hn::Lanes(Tag()))) {
    const Vec bias = load(job.bias + c);
    for (int x = 0; x < 6; ++x) {
      synthesise(in + x * pitch + c, 6 * pitch,
                 [&](int y, Vec value) HWY_ATTR { store(value, columns + 8 * (6 * y + x)); });
    }
    for (int y = 0; y < std::min(4, job.size.height - top); ++y) {
      float* row = job.out + (std::ptrdiff_t{top + y} * job.size.width + left) * outputs + c;
      synthesise(columns + 8 * 6 * y, 8, [&](int x, Vec value) HWY_ATTR {
        if (x >= width) return;
        value = hn::Add(value, bias);
        if (write == Layer::Write::rectify) value = hn::Max(value, hn::Zero(Tag()));
        if (write == Layer::Write::add) value = hn::Add(value, load(row + x * outputs));
        store(value, row + x * outputs);
      });
    }
  }
}

/// Six rows of `tiles` times two vectors' worth of columns of `weights`, all held in registers.
HWY_INLINE void multiply_block(const float* tiles, const float* weights, std::ptrdiff_t inputs,
                               std::ptrdiff_t outputs, float* out) {
  const auto lanes = static_cast<std::ptrdiff_t>(hn::Lanes(Tag()));
  Vec a0 = hn::Zero(Tag()), a1 = a0, a2 = a0, a3 = a0, a4 = a0, a5 = a0;
  Vec b0 = a0, b1 = a0, b2 = a0, b3 = a0, b4 = a0, b5 = a0;
  const auto each_row = [&](const auto& visit) HWY_ATTR {
    visit(0, a0, b0), visit(1, a1, b1), visit(2, a2, b2), visit(3, a3, b3), visit(4, a4, b4),
        visit(5, a5, b5);
  };
  for (std::ptrdiff_t k = 0; k < inputs; ++k) {
    const Vec first = load(weights + k * outputs), second = load(weights + k * outputs + lanes);
    each_row([&](int row, Vec& a, Vec& b) HWY_ATTR {
      a = times_plus(tiles[row * inputs + k], first, a);
      b = times_plus(tiles[row * inputs + k], second, b);
    });
  }
  each_row([&](int row, Vec& a, Vec& b) HWY_ATTR {
    store(a, out + row * outputs);
    store(b, out + row * outputs + lanes);
  });
}

void convolve(const Job& job) {
  const int across = (job.size.width + 3) / 4;
  const int total = across * ((job.size.height + 3) / 4);
  float* analysed = job.scratch;
  float* products = analysed + 36 * pitch_for(job.inputs);
  for (int first = 0; first < total; first += kTiles) {
    const int count = std::min(kTiles, total - first);
    // Tiles past the end, which fill the last block of six, are worked on and then ignored.
    for (int t = 0; t < (count + 5) / 6 * 6; ++t) {
      analyse_tile(job, (first + t) % across * 4, (first + t) / across * 4,
                   analysed + t * job.inputs);
    }
    for (int frequency = 0; frequency < 36; ++frequency) {
      for (int c = 0; c < job.outputs; c += 2 * static_cast<int>(hn::Lanes(Tag()))) {
        for (int t = 0; t < count; t += 6) {
          multiply_block(analysed + frequency * pitch_for(job.inputs) + t * job.inputs,
                         job.weights + frequency * job.inputs * job.outputs + c, job.inputs,
                         job.outputs,
                         products + frequency * pitch_for(job.outputs) + t * job.outputs + c);
        }
      }
    }
    for (int t = 0; t < count; ++t) {
      synthesise_tile(job, products + t * job.outputs, (first + t) % across * 4,
                      (first + t) / across * 4);
    }
  }
}

}  // namespace facesr::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace facesr {

HWY_EXPORT(convolve);

bool WinogradConvolution::suits(const Layer& layer) {
  return layer.kernel == 3 && layer.stride == 1 && layer.inputs % 8 == 0 &&
         layer.outputs % 16 == 0 && layer.inputs <= HWY_STATIC_DISPATCH(kMostChannels);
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
      for (int tap = 0; tap < 9; ++tap) taps(tap, input * layer.outputs + output) = *weight++;
    }
  }
  weights_ = product(square, taps);
}

std::size_t WinogradConvolution::scratch_bytes() const {
  return 36 * sizeof(float) *
         (HWY_STATIC_DISPATCH(pitch_for)(layer_.inputs) +
          HWY_STATIC_DISPATCH(pitch_for)(layer_.outputs));
}

void WinogradConvolution::run(const float* in, Size size, float* out, float* scratch) const {
  HWY_DYNAMIC_DISPATCH(convolve)
  ({in, out, size, layer_.inputs, layer_.outputs, layer_.write, weights_.data(), bias_.data(),
    scratch});
}

}  // namespace facesr
#endif
