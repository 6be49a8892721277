#include "kernel.h"

/// Writes 27 numbers for each thread, the threads in the order of their global indices.
KERNEL indices(uint32_t *out) {
  const uint64_t row = gridkiln_global_index(2) * gridkiln_global_size(1) + gridkiln_global_index(1);
  out += 27 * (row * gridkiln_global_size(0) + gridkiln_global_index(0));
  uint32_t (*const queries[])(uint32_t) = {
      gridkiln_thread_index, gridkiln_block_size,    gridkiln_block_index,   gridkiln_grid_size,
      gridkiln_cluster_size, gridkiln_cluster_index, gridkiln_cluster_count, gridkiln_block_index_in_cluster};
  for (const auto query : queries)
    for (uint32_t axis = 0; axis < 3; ++axis) *out++ = query(axis);
  *out++ = gridkiln_lane_index();
  *out++ = gridkiln_warp_index();
  *out++ = gridkiln_warp_size();
}

#define SHUFFLES(suffix, T)                                                                                            \
  KERNEL shuffles_##suffix(const T *in, T *out) {                                                                      \
    const T value = gridkiln_load_readonly_##suffix(in + self());                                                      \
    out += 4 * self();                                                                                                 \
    out[0] = gridkiln_shuffle_##suffix(GRIDKILN_ALL_LANES, value, gridkiln_lane_index() * 7 % 32);                     \
    out[1] = gridkiln_shuffle_up_##suffix(GRIDKILN_ALL_LANES, value, 3);                                               \
    out[2] = gridkiln_shuffle_down_##suffix(GRIDKILN_ALL_LANES, value, 5);                                             \
    out[3] = gridkiln_shuffle_xor_##suffix(GRIDKILN_ALL_LANES, value, 9);                                              \
  }
GRIDKILN_NUMBER_TYPES(SHUFFLES)

KERNEL votes(uint64_t *out) {
  const uint32_t lane = gridkiln_lane_index();
  const uint64_t half = lane < 16 ? 0xffff : GRIDKILN_ALL_LANES & ~0xffffULL;
  out += 5 * self();
  out[0] = gridkiln_ballot(half, lane % 3 == 0 ? 256 : 0);
  out[1] = gridkiln_vote_all(half, lane != 20);
  out[2] = gridkiln_vote_any(half, lane == 20);
  out[3] = gridkiln_active_lanes() >> lane & 1;
  out[4] = gridkiln_sync_block_count(self() % 5 == 0);
}

/// Each round, a thread takes the value of the next in its group.
#define ROTATE(level, sync)                                                                                            \
  KERNEL rotateIn##level(uint32_t *values, uint32_t size, uint32_t rounds) {                                           \
    while (rounds-- != 0) {                                                                                            \
      const uint32_t next = values[self() / size * size + (self() + 1) % size];                                        \
      sync;                                                                                                            \
      values[self()] = next;                                                                                           \
      sync;                                                                                                            \
    }                                                                                                                  \
  }
ROTATE(Warp, gridkiln_sync_warp(GRIDKILN_ALL_LANES))
ROTATE(Block, gridkiln_sync_block())
ROTATE(Cluster, gridkiln_sync_cluster())
ROTATE(Grid, gridkiln_sync_grid())

KERNEL reverse(uint32_t *values) {
  auto *const shared = static_cast<uint32_t *>(gridkiln_dynamic_shared());
  shared[gridkiln_thread_index(0)] = values[self()];
  gridkiln_sync_block();
  values[self()] = shared[gridkiln_block_size(0) - 1 - gridkiln_thread_index(0)];
}

/// `cells` are the sum, the least, the greatest, the sum again, and the last value exchanged.
#define ATOMICS(suffix, T)                                                                                             \
  KERNEL atomics_##suffix(T *values, T *cells, int32_t order, int32_t scope) {                                         \
    const T value = values[self()];                                                                                    \
    gridkiln_atomic_add_##suffix(cells, value, GRIDKILN_RELAXED, GRIDKILN_SCOPE_DEVICE);                               \
    gridkiln_atomic_min_##suffix(cells + 1, value, GRIDKILN_ACQ_REL, GRIDKILN_SCOPE_SYSTEM);                           \
    gridkiln_atomic_max_##suffix(cells + 2, value, order, scope);                                                      \
    for (T seen = gridkiln_atomic_load_##suffix(cells + 3, GRIDKILN_ACQ_REL, GRIDKILN_SCOPE_DEVICE);;) {               \
      const T old = gridkiln_atomic_cas_##suffix(cells + 3, seen, seen + value, GRIDKILN_RELEASE, scope);              \
      if (old == seen) break;                                                                                          \
      seen = old;                                                                                                      \
    }                                                                                                                  \
    const T before = gridkiln_atomic_exchange_##suffix(cells + 4, value, GRIDKILN_SEQ_CST, GRIDKILN_SCOPE_DEVICE);     \
    gridkiln_atomic_store_##suffix(values + self(), before, GRIDKILN_ACQ_REL, GRIDKILN_SCOPE_BLOCK);                   \
  }
GRIDKILN_NUMBER_TYPES(ATOMICS)

#define BITS(suffix, T)                                                                                                \
  KERNEL bits_##suffix(const T *values, T *cells) {                                                                    \
    gridkiln_atomic_and_##suffix(cells, values[self()], GRIDKILN_RELAXED, GRIDKILN_SCOPE_CLUSTER);                     \
    gridkiln_atomic_or_##suffix(cells + 1, values[self()], GRIDKILN_ACQUIRE, GRIDKILN_SCOPE_BLOCK);                    \
    gridkiln_atomic_xor_##suffix(cells + 2, values[self()], GRIDKILN_RELEASE, GRIDKILN_SCOPE_BLOCK);                   \
  }
GRIDKILN_INTEGER_TYPES(BITS)

/// Each block waits for the one before it.
KERNEL relay(uint32_t *turn, uint32_t *total) {
  while (gridkiln_atomic_load_u32(turn, GRIDKILN_RELAXED, GRIDKILN_SCOPE_DEVICE) != gridkiln_block_index(0));
  gridkiln_fence(GRIDKILN_ACQUIRE, GRIDKILN_SCOPE_DEVICE);
  *total = *total * 3 + gridkiln_block_index(0);
  gridkiln_atomic_store_u32(turn, gridkiln_block_index(0) + 1, GRIDKILN_RELEASE, GRIDKILN_SCOPE_DEVICE);
}

KERNEL allocate(uint64_t **blocks) {
  blocks[self()] = static_cast<uint64_t *>(gridkiln_malloc(self() == 0 ? 1ULL << 50 : 8 * self()));
  if (blocks[self()]) blocks[self()][self() - 1] = self() * self();
}

KERNEL release(uint64_t **blocks, uint64_t *out) {
  out[self()] = blocks[self()] ? blocks[self()][self() - 1] : 77;
  gridkiln_free(blocks[self()]);
}

KERNEL print(float number) {
  gridkiln_printf("%s %d %.2f %llu\n", "first", -7, number, 1ULL << 40);
  const struct {
    int32_t count;
    double number;
  } arguments = {3, number};
  gridkiln_vprintf("second %d %g\n", &arguments);
}

KERNEL waitFor(uint64_t nanoseconds, uint64_t *ticks) {
  const uint64_t first = gridkiln_clock(), start = gridkiln_nanoseconds();
  while (gridkiln_nanoseconds() - start < nanoseconds);
  *ticks = gridkiln_clock() - first;
}
