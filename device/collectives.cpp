// The operations of warps and blocks that some dialect has and the portable set lacks.
#include "compiler/dialects/collectives.h"

#include "library.h"

using namespace gridkiln;
using namespace gridkiln::device;

namespace {

constexpr uint32_t mostThreads = 1024;

[[clang::loader_uninitialized]] __attribute__((address_space(3))) uint64_t blockScratch[mostThreads];

template <typename T> [[gnu::always_inline]] T combine(Combiner combiner, T a, T b) {
  if constexpr (__is_floating_point(T)) {
    if (combiner == Combiner::Min) return __builtin_elementwise_minnum(a, b);
    if (combiner == Combiner::Max) return __builtin_elementwise_maxnum(a, b);
    return combiner == Combiner::Add ? a + b : a * b;
  } else {
    using Bits = __make_unsigned(T);
    if (combiner == Combiner::Min || combiner == Combiner::Max) return (a < b) == (combiner == Combiner::Min) ? a : b;
    if (combiner == Combiner::Add || combiner == Combiner::Multiply)
      return combiner == Combiner::Add ? Bits(a) + Bits(b) : Bits(a) * Bits(b);
    return combiner == Combiner::And ? a & b : combiner == Combiner::Or ? a | b : a ^ b;
  }
}

[[gnu::always_inline]] inline uint32_t threadCount() {
  return gridkiln_block_size(0) * gridkiln_block_size(1) * gridkiln_block_size(2);
}

[[gnu::always_inline]] inline uint32_t highestLane(uint64_t lanes) { return 63 - __builtin_clzll(lanes); }

/// The lanes may be any, so each finds its way back through them: a step doubles how far it has looked.
template <typename T>
[[gnu::always_inline]] T scanWarp(auto *shuffle, T value, T identity, Combiner combiner, Span span, uint64_t mask) {
  const uint64_t members = gridkiln_ballot(mask, 1);
  const uint32_t lane = gridkiln_lane_index();
  const uint64_t below = members & ((uint64_t{1} << lane) - 1);
  const uint32_t neighbour = below ? highestLane(below) : lane, rank = __builtin_popcountll(below);
  uint32_t source = neighbour;
  for (uint32_t reach = 1; reach < gridkiln_warp_size(); reach *= 2) {
    const T earlier = shuffle(mask, value, source);
    if (rank >= reach) value = combine(combiner, earlier, value);
    source = gridkiln_shuffle_u32(mask, source, source);
  }
  if (span == Span::Inclusive) return value;
  const T result = shuffle(mask, value, span == Span::All ? highestLane(members) : neighbour);
  return span == Span::Exclusive && rank == 0 ? identity : result;
}

template <typename T> [[gnu::always_inline]] T scanBlock(T value, T identity, Combiner combiner, Span span) {
  auto *const values = (__attribute__((address_space(3))) T *)blockScratch;
  const uint32_t rank = threadRank(), count = threadCount();
  for (uint32_t reach = 1;; reach *= 2) {
    values[rank] = value;
    gridkiln_sync_block();
    if (reach >= count) break;
    if (rank >= reach) value = combine<T>(combiner, values[rank - reach], value);
    gridkiln_sync_block();
  }
  if (span == Span::All) value = values[count - 1];
  if (span == Span::Exclusive) value = rank == 0 ? identity : values[rank - 1];
  gridkiln_sync_block();
  return value;
}

} // namespace

#define DEFINE_SCANS(suffix, T)                                                                                        \
  GRIDKILN_INLINE T __gridkiln_scan_warp_##suffix(T value, T identity, Combiner combiner, Span span, uint64_t mask) {  \
    return scanWarp(gridkiln_shuffle_##suffix, value, identity, combiner, span, mask);                                 \
  }                                                                                                                    \
  GRIDKILN_INLINE T __gridkiln_scan_block_##suffix(T value, T identity, Combiner combiner, Span span) {                \
    return scanBlock(value, identity, combiner, span);                                                                 \
  }
GRIDKILN_NUMBER_TYPES(DEFINE_SCANS)

/// The lanes that have the same value as this one.
GRIDKILN_INLINE uint64_t __gridkiln_match(uint64_t mask, uint64_t value) {
  uint64_t result = 0;
  for (uint64_t left = gridkiln_ballot(mask, 1); left != 0;) {
    const bool isSame = gridkiln_shuffle_u64(mask, value, __builtin_ctzll(left)) == value;
    const uint64_t same = gridkiln_ballot(mask, isSame);
    if (isSame) result = same;
    left &= ~same;
  }
  return result;
}

/// PTX's `fns`: where the `count`th set bit is, looking from `base` up, or down if it is negative.
GRIDKILN_INLINE int32_t __gridkiln_nth_set_bit(uint32_t mask, int32_t base, int32_t count) {
  if (base < 0 || base > 31) return -1;
  if (count == 0) return (mask >> base & 1) != 0 ? base : -1;
  uint32_t ahead = count > 0 ? mask >> base : __builtin_bitreverse32(mask) >> (31 - base);
  for (uint32_t left = count > 0 ? count : 0U - count; left > 1 && ahead != 0; --left) ahead &= ahead - 1;
  if (ahead == 0) return -1;
  return count > 0 ? base + __builtin_ctz(ahead) : base - __builtin_ctz(ahead);
}

/// Strides count elements. Each thread copies its share, and waits for no other.
GRIDKILN_INLINE void __gridkiln_copy_in_block(char *to, uint64_t toStride, const char *from, uint64_t fromStride,
                                              uint64_t count, uint64_t elementBytes) {
  for (uint64_t i = threadRank(); i < count; i += threadCount())
    __builtin_memcpy(to + i * toStride * elementBytes, from + i * fromStride * elementBytes, elementBytes);
}
