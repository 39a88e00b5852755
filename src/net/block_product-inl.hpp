// Small matrix products, in registers. Highway includes this once for each instruction set.

#if defined(FACESR_NET_BLOCK_PRODUCT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef FACESR_NET_BLOCK_PRODUCT_INL
#undef FACESR_NET_BLOCK_PRODUCT_INL
#else
#define FACESR_NET_BLOCK_PRODUCT_INL
#endif

#include <hwy/highway.h>

#include <utility>

#include "net/graph.hpp"

HWY_BEFORE_NAMESPACE();
namespace facesr::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Wide = hn::CappedTag<float, kPanel>;
constexpr int kCacheLine = 16;
using Narrow = hn::CappedTag<float, 8>;
constexpr bool kOneVectorToAPanel = hn::MaxLanes(Wide()) == kPanel;

template <class Tag>
HWY_INLINE int lanes(Tag tag) {
  return static_cast<int>(hn::Lanes(tag));
}
template <class Vec>
HWY_INLINE void store(Vec value, float* to) {
  hn::StoreU(value, hn::DFromV<Vec>(), to);
}
template <class Vec>
HWY_INLINE Vec times_plus(float factor, Vec value, Vec addend) {
  return hn::MulAdd(hn::Set(hn::DFromV<Vec>(), factor), value, addend);
}

/// Part of a matrix: the floats from one row or vector of a block to the next, and from one term
/// of the sum to the next.
struct Factor {
  const float* first;
  std::ptrdiff_t across;
  std::ptrdiff_t along;
};

/// The sums are a pack, since scalable vectors may not be kept in an array.
template <int kVectors, int... kIndex>
HWY_INLINE void sum_products(Factor left, Factor right, std::ptrdiff_t terms, const float* soon,
                             const auto& write, std::integer_sequence<int, kIndex...>,
                             auto... sums) {
  HWY_UNROLL(2)
  for (; terms > 0; --terms, left.first += left.along, right.first += right.along) {
    __builtin_prefetch(soon += kCacheLine, 0, 2);
    ((sums = times_plus(left.first[kIndex / kVectors * left.across],
                        hn::LoadU(Wide(), right.first + kIndex % kVectors * right.across), sums)),
     ...);
  }
  (write(kIndex / kVectors, kIndex % kVectors * lanes(Wide()), sums), ...);
}

/// A block of a matrix product, held in registers and passed to write(row, column, vector).
/// Meanwhile, a cache line for each term is fetched from `soon` on.
template <int kRows, int kVectors>
HWY_INLINE void multiply_block(Factor left, Factor right, std::ptrdiff_t terms, const float* soon,
                               const auto& write) {
  [&]<int... kIndex>(std::integer_sequence<int, kIndex...> indices) HWY_ATTR {
    sum_products<kVectors>(left, right, terms, soon, write, indices,
                           (static_cast<void>(kIndex), hn::Zero(Wide()))...);
  }(std::make_integer_sequence<int, kRows * kVectors>());
}

/// Calls visit(first column, vectors) for blocks that cover whole panels. Vectors as wide as a
/// panel come with twice the registers.
HWY_INLINE void for_each_block(int columns, const auto& visit) {
  const int step = lanes(Wide());
  int c = 0;
  if constexpr (kOneVectorToAPanel) {
    for (; columns - c >= 3 * step && columns - c != 4 * step; c += 3 * step)
      visit(c, std::integral_constant<int, 3>());
  }
  for (; columns - c >= 2 * step; c += 2 * step) visit(c, std::integral_constant<int, 2>());
  if constexpr (kOneVectorToAPanel) {
    if (c < columns) visit(c, std::integral_constant<int, 1>());
  }
}

}  // namespace facesr::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
