#include "base/simd.hpp"

#include <cstddef>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "base/simd.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace facesr::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Calls `step(tag, index)` from `index` to `length`: on whole vectors, then fours, then ones.
template <class Step>
HWY_INLINE void sweep(std::ptrdiff_t index, std::ptrdiff_t length, const Step& step) {
  const auto run = [&](auto tag) HWY_ATTR {
    const auto lanes = static_cast<std::ptrdiff_t>(hn::Lanes(tag));
    for (; index + lanes <= length; index += lanes) step(tag, index);
  };
  run(hn::ScalableTag<float>());
  run(hn::CappedTag<float, 4>());
  run(hn::CappedTag<float, 1>());
}

template <class Tag>
HWY_INLINE auto load(Tag tag, const float* values) {
  return hn::LoadU(tag, values);
}

template <class Tag>
HWY_INLINE auto load(Tag tag, const std::uint16_t* values) {
  const hn::Rebind<hwy::float16_t, Tag> halves;
  return hn::PromoteTo(tag, hn::LoadU(halves, reinterpret_cast<const hwy::float16_t*>(values)));
}

template <class Value>
HWY_INLINE void weighted_sum_of(const float* weights, int count, const Value* rows,
                                std::ptrdiff_t length, float* out) {
  const hn::ScalableTag<float> full;
  const auto lanes = static_cast<std::ptrdiff_t>(hn::Lanes(full));
  std::ptrdiff_t i = 0;
  // Four independent sums hide the latency of the multiply-add.
  for (; i + 4 * lanes <= length; i += 4 * lanes) {
    auto a = hn::Zero(full), b = a, c = a, d = a;
    for (int k = 0; k < count; ++k) {
      const auto weight = hn::Set(full, weights[k]);
      const Value* row = rows + k * length + i;
      a = hn::MulAdd(weight, load(full, row), a);
      b = hn::MulAdd(weight, load(full, row + lanes), b);
      c = hn::MulAdd(weight, load(full, row + 2 * lanes), c);
      d = hn::MulAdd(weight, load(full, row + 3 * lanes), d);
    }
    hn::StoreU(a, full, out + i);
    hn::StoreU(b, full, out + i + lanes);
    hn::StoreU(c, full, out + i + 2 * lanes);
    hn::StoreU(d, full, out + i + 3 * lanes);
  }
  sweep(i, length, [&](auto tag, std::ptrdiff_t at) HWY_ATTR {
    auto sum = hn::Zero(tag);
    for (int k = 0; k < count; ++k) {
      sum = hn::MulAdd(hn::Set(tag, weights[k]), load(tag, rows + k * length + at), sum);
    }
    hn::StoreU(sum, tag, out + at);
  });
}

void weighted_sum_f32(const float* weights, int count, const float* rows, int length, float* out) {
  weighted_sum_of(weights, count, rows, length, out);
}

void weighted_sum_f16(const float* weights, int count, const std::uint16_t* rows, int length,
                      float* out) {
  weighted_sum_of(weights, count, rows, length, out);
}

void add_scaled(float factor, const float* in, int length, float* out) {
  sweep(0, length, [&](auto tag, std::ptrdiff_t at) HWY_ATTR {
    hn::StoreU(hn::MulAdd(hn::Set(tag, factor), load(tag, in + at), load(tag, out + at)), tag,
               out + at);
  });
}

void add_patch(const float* patch, int side, float* plane, int stride) {
  for (int y = 0; y < side; ++y, patch += side, plane += stride) {
    sweep(0, side, [&](auto tag, std::ptrdiff_t at) HWY_ATTR {
      hn::StoreU(hn::Add(load(tag, patch + at), load(tag, plane + at)), tag, plane + at);
    });
  }
}

template <class Store>
HWY_INLINE void gate_rows(const float* rows, std::ptrdiff_t count, std::ptrdiff_t width,
                          const Store& store) {
  for (std::ptrdiff_t row = 0; row < count; ++row, rows += 2 * width) {
    sweep(0, width, [&](auto tag, std::ptrdiff_t at) HWY_ATTR {
      const auto value = load(tag, rows + at), gate = load(tag, rows + width + at);
      store(tag, hn::Div(hn::Mul(value, gate), hn::Add(hn::Abs(gate), hn::Set(tag, 1))),
            row * width + at);
    });
  }
}

void gate_f32(const float* rows, int count, int width, float* out) {
  gate_rows(rows, count, width, [out](auto tag, auto value, std::ptrdiff_t at) HWY_ATTR {
    hn::StoreU(value, tag, out + at);
  });
}

void gate_bf16(const float* rows, int count, int width, std::uint16_t* out) {
  gate_rows(rows, count, width, [out](auto tag, auto value, std::ptrdiff_t at) HWY_ATTR {
    // Highway's own conversion truncates in some versions.
    const hn::RebindToUnsigned<decltype(tag)> bits;
    const hn::RebindToSigned<decltype(tag)> integers;
    const hn::Rebind<std::uint16_t, decltype(tag)> halves;
    const auto rounded =
        hn::ShiftRight<16>(hn::Add(hn::BitCast(bits, value), hn::Set(bits, 0x8000)));
    hn::StoreU(hn::DemoteTo(halves, hn::BitCast(integers, rounded)), halves, out + at);
  });
}

void meeting_rates(const float* values, const float* slopes, const float* open, float level,
                   int length, float* out) {
  sweep(0, length, [&](auto tag, std::ptrdiff_t at) HWY_ATTR {
    const auto value = load(tag, values + at), slope = load(tag, slopes + at);
    const auto one = hn::Set(tag, 1), top = hn::Set(tag, level), tiny = hn::Set(tag, 1e-20F);
    const auto rising = hn::Div(hn::Sub(one, slope), hn::Max(hn::Sub(top, value), tiny));
    const auto falling = hn::Div(hn::Add(one, slope), hn::Max(hn::Add(top, value), tiny));
    hn::StoreU(hn::Mul(load(tag, open + at), hn::Max(rising, falling)), tag, out + at);
  });
}

int index_of_largest_magnitude(const float* values, int length) {
  const hn::ScalableTag<float> full;
  const auto lanes = static_cast<int>(hn::Lanes(full));
  auto even = hn::Zero(full), odd = even;
  int i = 0;
  for (; i + 2 * lanes <= length; i += 2 * lanes) {
    even = hn::Max(even, hn::Abs(load(full, values + i)));
    odd = hn::Max(odd, hn::Abs(load(full, values + i + lanes)));
  }
  float largest = hn::GetLane(hn::MaxOfLanes(full, hn::Max(even, odd)));
  for (; i < length; ++i) largest = HWY_MAX(largest, HWY_MAX(values[i], -values[i]));

  for (i = 0; i + lanes <= length; i += lanes) {
    const auto hits = hn::Eq(hn::Abs(load(full, values + i)), hn::Set(full, largest));
    if (!hn::AllFalse(full, hits)) return i + static_cast<int>(hn::FindFirstTrue(full, hits));
  }
  for (; i < length; ++i) {
    if (values[i] == largest || values[i] == -largest) return i;
  }
  return 0;
}

}  // namespace facesr::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace facesr::simd {

HWY_EXPORT(weighted_sum_f32);
HWY_EXPORT(weighted_sum_f16);
HWY_EXPORT(add_scaled);
HWY_EXPORT(add_patch);
HWY_EXPORT(gate_f32);
HWY_EXPORT(gate_bf16);
HWY_EXPORT(meeting_rates);
HWY_EXPORT(index_of_largest_magnitude);

void weighted_sum(const float* weights, int count, const float* rows, int length, float* out) {
  HWY_DYNAMIC_DISPATCH(weighted_sum_f32)(weights, count, rows, length, out);
}

void weighted_sum(const float* weights, int count, const std::uint16_t* rows, int length,
                  float* out) {
  HWY_DYNAMIC_DISPATCH(weighted_sum_f16)(weights, count, rows, length, out);
}

void add_scaled(float factor, const float* in, int length, float* out) {
  HWY_DYNAMIC_DISPATCH(add_scaled)(factor, in, length, out);
}

void add_patch(const float* patch, int side, float* plane, int stride) {
  HWY_DYNAMIC_DISPATCH(add_patch)(patch, side, plane, stride);
}

void gate(const float* rows, int count, int width, float* out) {
  HWY_DYNAMIC_DISPATCH(gate_f32)(rows, count, width, out);
}

void gate(const float* rows, int count, int width, std::uint16_t* out) {
  HWY_DYNAMIC_DISPATCH(gate_bf16)(rows, count, width, out);
}

void meeting_rates(const float* values, const float* slopes, const float* open, float level,
                   int length, float* out) {
  HWY_DYNAMIC_DISPATCH(meeting_rates)(values, slopes, open, level, length, out);
}

int index_of_largest_magnitude(const float* values, int length) {
  return HWY_DYNAMIC_DISPATCH(index_of_largest_magnitude)(values, length);
}

}  // namespace facesr::simd
#endif
