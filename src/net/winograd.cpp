#include "net/winograd.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "net/winograd.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include "net/winograd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace facesr::HWY_NAMESPACE {

using Job = WinogradConvolution::Job;

constexpr int kMostChannels = 384;
/// The floats from one frequency's tiles to the next's: room for six of the widest, and an offset
/// so that they fall in different sets of the cache. As a constant it costs no registers.
constexpr std::ptrdiff_t kPitch = 6 * kMostChannels + 16;

/// How many tiles are transformed at a time. Few stay in the cache; many share the reading of
/// weights that do not.
int tiles_at_a_time(const Job& job) {
  const int widest = std::max(job.in.channels, job.outputs);
  return std::min(job.in.channels * job.outputs > 48 * 48 ? 24 : 12, kMostChannels / widest * 6);
}

/// Six frequencies to four samples.
template <class Tag, class Write>
HWY_INLINE void synthesise(Tag tag, const float* in, std::ptrdiff_t step, const Write& write) {
  const auto read = [&](int i) HWY_ATTR { return hn::LoadU(tag, in + i * step); };
  const auto m1 = read(1), m2 = read(2), m3 = read(3), m4 = read(4);
  const auto sum = hn::Add(m1, m2), difference = hn::Sub(m1, m2);
  const auto far_sum = hn::Add(m3, m4), far_difference = hn::Sub(m3, m4);
  write(0, hn::Add(read(0), hn::Add(sum, far_sum)));
  write(1, times_plus(2, far_difference, difference));
  write(2, times_plus(4, far_sum, sum));
  write(3, times_plus(8, far_difference, hn::Add(difference, read(5))));
}

/// 36 frequencies to 4x4 pixels, of one vector's worth of channels.
template <class Tag>
HWY_INLINE void synthesise_patch(Tag tag, const float* HWY_RESTRICT in, const float* biases,
                                 float* HWY_RESTRICT out) {
  constexpr std::ptrdiff_t kSlot = hn::MaxLanes(Tag());
  const auto bias = hn::LoadU(tag, biases);
  HWY_ALIGN float columns[24 * kSlot];
  for (int x = 0; x < 6; ++x) {
    synthesise(tag, in + x * kPitch, 6 * kPitch,
               [&](int y, auto value) HWY_ATTR { store(value, columns + kSlot * (6 * y + x)); });
  }
  for (int y = 0; y < 4; ++y) {
    synthesise(tag, columns + kSlot * 6 * y, kSlot, [&](int x, auto value) HWY_ATTR {
      store(hn::Add(value, bias), out + kSlot * (4 * y + x));
    });
  }
}

template <Layer::Write kWrite, class Tag>
void synthesise_tile(const Job& job, const float* in, int index) {
  constexpr bool kGated = kWrite == Layer::Write::gate;
  constexpr std::ptrdiff_t kSlot = hn::MaxLanes(Tag());
  const Tag tag;
  const std::ptrdiff_t channels = job.out.channels, stride = job.out.stride();
  const auto [picture, tile] = job.out.tile(index);
  const Rect kept = intersect(tile, whole(job.out.size));
  float* const first = job.out.at(picture, kept);
  HWY_ALIGN float values[16 * kSlot], gates[16 * kSlot];
  for (int c = 0; c < channels; c += lanes(tag)) {
    synthesise_patch(tag, in + c, job.bias + c, values);
    if (kGated) synthesise_patch(tag, in + channels + c, job.bias + channels + c, gates);
    for (int y = 0; y < kept.height; ++y) {
      for (int x = 0; x < 4 && x < kept.width; ++x) {
        float* pixel = first + y * stride + x * channels + c;
        auto value = hn::LoadU(tag, values + kSlot * (4 * y + x));
        if (kWrite == Layer::Write::rectify) value = hn::Max(value, hn::Zero(tag));
        if (kWrite == Layer::Write::add) value = hn::Add(value, hn::LoadU(tag, pixel));
        if (kGated) {
          const auto gate = hn::LoadU(tag, gates + kSlot * (4 * y + x));
          value = hn::Div(hn::Mul(value, gate), hn::Add(hn::Abs(gate), hn::Set(tag, 1)));
        }
        store(value, pixel);
      }
    }
  }
}

/// Fetches a tile, moved down and to the right by `shift` pixels.
HWY_INLINE void prefetch(const TiledMaps& maps, int index, int shift) {
  const auto [picture, tile] = maps.tile(index);
  const Rect area = intersect(relative_to({-shift, -shift}, tile), whole(maps.size));
  const float* row = maps.at(picture, area);
  for (int y = 0; y < area.height; ++y, row += maps.stride()) {
    for (int i = 0; i < area.width * maps.channels; i += kCacheLine)
      __builtin_prefetch(row + i, 0, 2);
  }
}

void convolve(const Job& job) {
  using enum Layer::Write;
  // Only a gate writes fewer channels than a whole number of panels.
  const bool narrow = job.out.channels % kPanel != 0;
  const auto finish = narrow                 ? synthesise_tile<gate, Narrow>
                      : job.write == rectify ? synthesise_tile<rectify, Wide>
                      : job.write == gate    ? synthesise_tile<gate, Wide>
                      : job.write == add     ? synthesise_tile<add, Wide>
                                             : synthesise_tile<replace, Wide>;
  const std::ptrdiff_t inputs = job.in.channels, outputs = job.outputs;
  const int total = job.in.tile_count();
  const int batch = tiles_at_a_time(job);
  float* analysed = job.scratch;
  float* products = analysed + 36 * kPitch;
  for (int first = 0; first < total; first += batch) {
    const int count = std::min(batch, total - first);
    // The last tile is repeated to fill the last block of six.
    for (int t = 0; t < round_up(count, 6); ++t) {
      analyse_tile<kPitch>(job.in, std::min(first + t, total - 1), products,
                           analysed + t * job.in.channels);
    }
    for (int frequency = 0; frequency < 36; ++frequency) {
      // While the multiplier is busy, memory is idle: fetch what the next transforms will touch.
      if (frequency < count) {
        prefetch(job.out, first + frequency, 0);
        prefetch(job.in, std::min(first + batch + frequency, total - 1), 1);
      }
      // A network's weights outgrow the cache, so each block fetches some of the next frequency's.
      const float* next = job.weights + (frequency + 1) % 36 * outputs * inputs;
      std::ptrdiff_t panel = 0;
      for_each_block(job.outputs, [&](int c, auto vectors) HWY_ATTR {
        const Factor weights{
            job.weights + (frequency * outputs + c / kPanel * kPanel) * inputs + c % kPanel,
            kOneVectorToAPanel ? kPanel * inputs : lanes(Wide()), kPanel};
        for (int t = 0; t < count; t += 6) {
          float* out = products + frequency * kPitch + t * outputs + c;
          multiply_block<6, vectors>({analysed + frequency * kPitch + t * inputs, inputs, 1},
                                     weights, inputs, next + panel++ * kPanel % outputs * inputs,
                                     [&](int row, int column, auto sum)
                                         HWY_ATTR { store(sum, out + row * outputs + column); });
        }
      });
    }
    for (int t = 0; t < count; ++t) finish(job, products + t * job.outputs, first + t);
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

namespace {

/// Three taps to six frequencies.
template <class Value>
std::array<Value, 6> spread(const Value& first, const Value& middle, const Value& last) {
  const Value near = (first + last) * (-1 / 6.F), near_odd = middle * (-1 / 6.F);
  const Value far = first * (1 / 24.F) + last * (1 / 6.F), far_odd = middle * (1 / 12.F);
  return {first * 0.25F, near + near_odd, near - near_odd, far + far_odd, far - far_odd, last};
}

}  // namespace

Matrix WinogradConvolution::kernel_transform() {
  using Taps = Eigen::Array3f;
  const auto line = spread(Taps(1, 0, 0), Taps(0, 1, 0), Taps(0, 0, 1));
  return Matrix::NullaryExpr(36, 9, [&](Eigen::Index to, Eigen::Index from) {
    return line[to / 6][from / 3] * line[to % 6][from % 3];
  });
}

WinogradConvolution::WinogradConvolution(const Layer& layer, const float* weights,
                                         const float* bias, std::pmr::memory_resource* memory)
    : layer_(layer),
      weights_(bytes_for(layer) / sizeof(Panel), memory),
      bias_(bias, bias + layer.outputs) {
  using Values = Eigen::Array<float, kPanel, 1>;
  const std::ptrdiff_t inputs = layer.inputs, count = std::ssize(weights_) / 36;
  for (std::ptrdiff_t place = 0; place < count; ++place) {
    const float* kernel = weights + (place / inputs * kPanel * inputs + place % inputs) * 9;
    const auto row = [&](int y) {
      const auto tap = [&](int x) -> Values {
        return Values::Map(kernel + 3 * y + x, Eigen::InnerStride<>(9 * inputs));
      };
      return spread(tap(0), tap(1), tap(2));
    };
    const auto top = row(0), middle = row(1), bottom = row(2);
    for (int x = 0; x < 6; ++x) {
      const auto column = spread(top[x], middle[x], bottom[x]);
      for (int y = 0; y < 6; ++y) weights_[(6 * y + x) * count + place] = {column[y]};
    }
  }
}

std::size_t WinogradConvolution::bytes_for(const Layer& layer) {
  return 36 * sizeof(float) * layer.inputs * layer.outputs;
}

std::size_t WinogradConvolution::scratch_bytes() {
  return 2 * 36 * HWY_STATIC_DISPATCH(kPitch) * sizeof(float);
}

void WinogradConvolution::run(const float* in, Size size, int count, float* out,
                              float* scratch) const {
  HWY_DYNAMIC_DISPATCH(convolve)
  ({{const_cast<float*>(in), size, layer_.inputs, count},
    {out, size, layer_.written(), count},
    layer_.outputs,
    layer_.write,
    weights_[0].data(),
    bias_.data(),
    scratch});
}

}  // namespace facesr
#endif
