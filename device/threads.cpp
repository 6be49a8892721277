// Indices, shuffles and the grid barrier, as far as they follow from a target's primitives.
#include "library.h"

using namespace gridkiln::device;

namespace {

template <typename T> [[gnu::always_inline]] T shuffle(auto *shuffleWord, uint64_t mask, T value, uint32_t lane) {
  if constexpr (sizeof(T) == 4) {
    return __builtin_bit_cast(T, shuffleWord(mask, __builtin_bit_cast(uint32_t, value), lane));
  } else {
    const auto bits = __builtin_bit_cast(uint64_t, value);
    const uint64_t low = shuffleWord(mask, bits, lane), high = shuffleWord(mask, bits >> 32, lane);
    return __builtin_bit_cast(T, high << 32 | low);
  }
}

} // namespace

GRIDKILN_INLINE uint64_t gridkiln_global_index(uint32_t axis) {
  return uint64_t{gridkiln_block_index(axis)} * gridkiln_block_size(axis) + gridkiln_thread_index(axis);
}

GRIDKILN_INLINE uint64_t gridkiln_global_size(uint32_t axis) {
  return uint64_t{gridkiln_grid_size(axis)} * gridkiln_block_size(axis);
}

GRIDKILN_INLINE uint32_t gridkiln_warp_index() { return threadRank() / gridkiln_warp_size(); }

#define DEFINE_SHUFFLE(name, suffix, T)                                                                                \
  GRIDKILN_INLINE T gridkiln_##name##_##suffix(uint64_t mask, T value, uint32_t lane) {                                \
    return shuffle(gridkiln_##name##_u32, mask, value, lane);                                                          \
  }
#define DEFINE_SHUFFLES(suffix, T)                                                                                     \
  DEFINE_SHUFFLE(shuffle, suffix, T)                                                                                   \
  DEFINE_SHUFFLE(shuffle_up, suffix, T)                                                                                \
  DEFINE_SHUFFLE(shuffle_down, suffix, T)                                                                              \
  DEFINE_SHUFFLE(shuffle_xor, suffix, T)
DEFINE_SHUFFLES(i32, int32_t)
DEFINE_SHUFFLES(i64, int64_t)
DEFINE_SHUFFLES(u64, uint64_t)
DEFINE_SHUFFLES(f32, float)
DEFINE_SHUFFLES(f64, double)

/// One round of arrivals adds up to exactly the top bit, so the count never needs resetting. Cooperative groups count
/// in the same word in the same way, so a kernel may use both.
GRIDKILN_INLINE void gridkiln_sync_grid() {
  uint32_t *const arrivals = __gridkiln_grid_arrivals();
  if (!arrivals) gridkiln_throw("a grid barrier needs a cooperative launch");
  gridkiln_sync_block();
  if (threadRank() == 0) {
    constexpr uint32_t top = 1U << 31;
    const uint32_t blocks = gridkiln_grid_size(0) * gridkiln_grid_size(1) * gridkiln_grid_size(2);
    const uint32_t share = blockRank() == 0 ? top - (blocks - 1) : 1;
    const uint32_t before = gridkiln_atomic_add_u32(arrivals, share, GRIDKILN_RELEASE, GRIDKILN_SCOPE_DEVICE);
    while (((before ^ gridkiln_atomic_load_u32(arrivals, GRIDKILN_ACQUIRE, GRIDKILN_SCOPE_DEVICE)) & top) == 0);
  }
  gridkiln_sync_block();
}
