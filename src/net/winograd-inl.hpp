// What the convolution and its gradient share. Highway includes it once for each instruction set.

#if defined(FACESR_NET_WINOGRAD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef FACESR_NET_WINOGRAD_INL
#undef FACESR_NET_WINOGRAD_INL
#else
#define FACESR_NET_WINOGRAD_INL
#endif

#include "net/block_product-inl.hpp"
#include "net/winograd.hpp"

HWY_BEFORE_NAMESPACE();
namespace facesr::HWY_NAMESPACE {

/// Six samples to six frequencies.
template <class Read>
HWY_INLINE void analyse(const Read& read, float* out, std::ptrdiff_t step) {
  const auto d0 = read(0), d1 = read(1), d2 = read(2), d3 = read(3), d4 = read(4), d5 = read(5);
  const auto even = times_plus(-4, d2, d4), odd = times_plus(-4, d1, d3);
  const auto near_even = hn::Sub(d4, d2), near_odd = hn::Sub(d3, d1);
  store(times_plus(4, d0, times_plus(-5, d2, d4)), out);
  store(hn::Add(even, odd), out + step);
  store(hn::Sub(even, odd), out + 2 * step);
  store(times_plus(2, near_odd, near_even), out + 3 * step);
  store(times_plus(-2, near_odd, near_even), out + 4 * step);
  store(times_plus(4, d1, times_plus(-5, d3, d5)), out + 5 * step);
}

/// 6x6 pixels, whose rows are `stride` floats apart, to 36 frequencies, `kPitch` floats apart.
template <std::ptrdiff_t kPitch, class Tag>
HWY_INLINE void analyse_patch(Tag tag, const float* HWY_RESTRICT patch, std::ptrdiff_t stride,
                              std::ptrdiff_t channels, float* HWY_RESTRICT out) {
  constexpr std::ptrdiff_t kSlot = hn::MaxLanes(Tag());
  HWY_ALIGN float rows[36 * kSlot];
  for (int c = 0; c < channels; c += lanes(tag)) {
    const float* row = patch + c;
    // Unrolled, its 36 addresses would spill.
    HWY_UNROLL(1)
    for (int y = 0; y < 6; ++y, row += stride) {
      analyse([&](int x) HWY_ATTR { return hn::LoadU(tag, row + x * channels); },
              rows + kSlot * 6 * y, kSlot);
    }
    for (int x = 0; x < 6; ++x) {
      analyse([&](int y) HWY_ATTR { return hn::LoadU(tag, rows + kSlot * (6 * y + x)); },
              out + x * kPitch + c, 6 * kPitch);
    }
  }
}

/// The frequencies of a tile and its neighbouring pixels. `spare` has room for 36 pixels.
template <std::ptrdiff_t kPitch>
void analyse_tile(const TiledMaps& maps, int index, float* spare, float* out) {
  const std::ptrdiff_t channels = maps.channels;
  const auto [picture, tile] = maps.tile(index);
  const Rect read = grow(tile, 1), known = intersect(read, whole(maps.size));
  const float* first = maps.at(picture, known);
  std::ptrdiff_t stride = maps.stride();
  if (known != read) {
    std::fill_n(spare, 36 * channels, 0.F);
    const Rect place = relative_to(read, known);
    for (int y = 0; y < known.height; ++y) {
      std::copy_n(first + y * stride, known.width * channels,
                  spare + (6 * (place.y + y) + place.x) * channels);
    }
    first = spare;
    stride = 6 * channels;
  }
  // NOLINTNEXTLINE(bugprone-branch-clone): they differ only with 512-bit vectors.
  if (channels % lanes(Wide()) == 0) {
    analyse_patch<kPitch>(Wide(), first, stride, channels, out);
  } else {
    analyse_patch<kPitch>(Narrow(), first, stride, channels, out);
  }
}

}  // namespace facesr::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
