// The device library: functions that a kernel in any language can call by these C names, on every device.
// The compiler links those that a job uses. See docs/device-library.md.

// The CUDA prelude has a copy of this file, which `#pragma once` would not know, and keeps these names from the source.
#ifndef GRIDKILN_IN_PRELUDE
#include <stddef.h>
#include <stdint.h>
#endif

#ifndef GRIDKILN_DEVICE_API_H
#define GRIDKILN_DEVICE_API_H

// NOLINTBEGIN(readability-identifier-naming, modernize-use-using, bugprone-macro-parentheses)

#ifdef __CUDA__
#define GRIDKILN_DEVICE __attribute__((device))
#else
#define GRIDKILN_DEVICE
#endif
#ifdef __clang__
#define GRIDKILN_COLLECTIVE GRIDKILN_DEVICE __attribute__((convergent))
#else
#define GRIDKILN_COLLECTIVE GRIDKILN_DEVICE
#endif

#ifdef __cplusplus
extern "C" {
#endif

/// The hidden last parameter of a kernel whose artifact says `takesState`. Gridkiln's runtime fills it in.
typedef struct gridkiln_state {
  void *mailbox; ///< Where a fault is reported. Another launcher passes null, and a fault is then a plain trap.
  uint64_t seed;
} gridkiln_state;

// Indices count from 0. An axis is 0, 1 or 2.

GRIDKILN_DEVICE uint32_t gridkiln_thread_index(uint32_t axis); ///< In its block.
GRIDKILN_DEVICE uint32_t gridkiln_block_size(uint32_t axis);   ///< In threads.
GRIDKILN_DEVICE uint32_t gridkiln_block_index(uint32_t axis);
GRIDKILN_DEVICE uint32_t gridkiln_grid_size(uint32_t axis);    ///< In blocks.
GRIDKILN_DEVICE uint64_t gridkiln_global_index(uint32_t axis); ///< Of the thread in the grid.
GRIDKILN_DEVICE uint64_t gridkiln_global_size(uint32_t axis);  ///< Of the grid, in threads.
GRIDKILN_DEVICE uint32_t gridkiln_lane_index(void);
GRIDKILN_DEVICE uint32_t gridkiln_warp_size(void);
GRIDKILN_DEVICE uint32_t gridkiln_warp_index(void);            ///< In its block.
GRIDKILN_DEVICE uint32_t gridkiln_cluster_size(uint32_t axis); ///< In blocks; 1 on a target without clusters.
GRIDKILN_DEVICE uint32_t gridkiln_cluster_index(uint32_t axis);
GRIDKILN_DEVICE uint32_t gridkiln_cluster_count(uint32_t axis);
GRIDKILN_DEVICE uint32_t gridkiln_block_index_in_cluster(uint32_t axis);

// Barriers. Each also makes the writes before it visible to the threads that it waits for.
// A mask has a bit for each lane that takes part; bits past the warp's size are ignored.

#define GRIDKILN_ALL_LANES 0xffffffffffffffffULL

GRIDKILN_COLLECTIVE void gridkiln_sync_warp(uint64_t mask);
GRIDKILN_COLLECTIVE void gridkiln_sync_block(void);
/// Also counts the threads whose predicate is not zero.
GRIDKILN_COLLECTIVE uint32_t gridkiln_sync_block_count(int32_t predicate);
GRIDKILN_COLLECTIVE void gridkiln_sync_cluster(void);
/// A fault unless the launch is cooperative.
GRIDKILN_COLLECTIVE void gridkiln_sync_grid(void);

// Votes and shuffles. A shuffle up or down past the end of the warp gives the lane its own value.

GRIDKILN_COLLECTIVE uint64_t gridkiln_active_lanes(void);
GRIDKILN_COLLECTIVE uint64_t gridkiln_ballot(uint64_t mask, int32_t predicate);
GRIDKILN_COLLECTIVE int32_t gridkiln_vote_all(uint64_t mask, int32_t predicate);
GRIDKILN_COLLECTIVE int32_t gridkiln_vote_any(uint64_t mask, int32_t predicate);

/// Calls `X(suffix, type)` for each type that shuffles, atomics and read-only loads take.
#define GRIDKILN_INTEGER_TYPES(X) X(i32, int32_t) X(u32, uint32_t) X(i64, int64_t) X(u64, uint64_t)
#define GRIDKILN_NUMBER_TYPES(X) GRIDKILN_INTEGER_TYPES(X) X(f32, float) X(f64, double)

#define GRIDKILN_DECLARE(suffix, T)                                                                                    \
  GRIDKILN_COLLECTIVE T gridkiln_shuffle_##suffix(uint64_t mask, T value, uint32_t lane);                              \
  GRIDKILN_COLLECTIVE T gridkiln_shuffle_up_##suffix(uint64_t mask, T value, uint32_t distance);                       \
  GRIDKILN_COLLECTIVE T gridkiln_shuffle_down_##suffix(uint64_t mask, T value, uint32_t distance);                     \
  GRIDKILN_COLLECTIVE T gridkiln_shuffle_xor_##suffix(uint64_t mask, T value, uint32_t bits);
GRIDKILN_NUMBER_TYPES(GRIDKILN_DECLARE)
#undef GRIDKILN_DECLARE

// Atomics. All but a store return the old value. An order or scope that is no constant counts as the strongest.

/// Orders, numbered as C11's are.
enum { GRIDKILN_RELAXED = 0, GRIDKILN_ACQUIRE = 2, GRIDKILN_RELEASE = 3, GRIDKILN_ACQ_REL = 4, GRIDKILN_SEQ_CST = 5 };
enum { GRIDKILN_SCOPE_SYSTEM, GRIDKILN_SCOPE_DEVICE, GRIDKILN_SCOPE_CLUSTER, GRIDKILN_SCOPE_BLOCK };

GRIDKILN_DEVICE void gridkiln_fence(int32_t order, int32_t scope);

#define GRIDKILN_DECLARE(suffix, T)                                                                                    \
  GRIDKILN_DEVICE T gridkiln_atomic_load_##suffix(const T *address, int32_t order, int32_t scope);                     \
  GRIDKILN_DEVICE void gridkiln_atomic_store_##suffix(T *address, T value, int32_t order, int32_t scope);              \
  GRIDKILN_DEVICE T gridkiln_atomic_exchange_##suffix(T *address, T value, int32_t order, int32_t scope);              \
  GRIDKILN_DEVICE T gridkiln_atomic_cas_##suffix(T *address, T expected, T value, int32_t order, int32_t scope);       \
  GRIDKILN_DEVICE T gridkiln_atomic_add_##suffix(T *address, T value, int32_t order, int32_t scope);                   \
  GRIDKILN_DEVICE T gridkiln_atomic_min_##suffix(T *address, T value, int32_t order, int32_t scope);                   \
  GRIDKILN_DEVICE T gridkiln_atomic_max_##suffix(T *address, T value, int32_t order, int32_t scope);
GRIDKILN_NUMBER_TYPES(GRIDKILN_DECLARE)
#undef GRIDKILN_DECLARE

#define GRIDKILN_DECLARE(suffix, T)                                                                                    \
  GRIDKILN_DEVICE T gridkiln_atomic_and_##suffix(T *address, T value, int32_t order, int32_t scope);                   \
  GRIDKILN_DEVICE T gridkiln_atomic_or_##suffix(T *address, T value, int32_t order, int32_t scope);                    \
  GRIDKILN_DEVICE T gridkiln_atomic_xor_##suffix(T *address, T value, int32_t order, int32_t scope);
GRIDKILN_INTEGER_TYPES(GRIDKILN_DECLARE)
#undef GRIDKILN_DECLARE

// Memory.

/// Of global memory that nothing writes while the kernel runs.
#define GRIDKILN_DECLARE(suffix, T) GRIDKILN_DEVICE T gridkiln_load_readonly_##suffix(const T *address);
GRIDKILN_NUMBER_TYPES(GRIDKILN_DECLARE)
#undef GRIDKILN_DECLARE

/// The shared memory that the launch asked for, aligned to 16 bytes.
GRIDKILN_DEVICE void *gridkiln_dynamic_shared(void);
/// Null when the device's heap is full.
GRIDKILN_DEVICE void *gridkiln_malloc(size_t bytes);
GRIDKILN_DEVICE void gridkiln_free(void *block);

// Output and time.

GRIDKILN_DEVICE int32_t gridkiln_printf(const char *format, ...);
/// For languages without variadic calls: the promoted arguments lie in one buffer, as in a C struct.
GRIDKILN_DEVICE int32_t gridkiln_vprintf(const char *format, const void *arguments);
GRIDKILN_DEVICE uint64_t gridkiln_clock(void); ///< Ticks of the multiprocessor's own clock.
GRIDKILN_DEVICE uint64_t gridkiln_nanoseconds(void);

// Faults. A message ends in a zero byte.

GRIDKILN_DEVICE __attribute__((noreturn)) void gridkiln_throw(const char *message);
GRIDKILN_DEVICE void gridkiln_assert(int32_t condition, const char *message);
/// A fault unless 0 <= index < length.
GRIDKILN_DEVICE void gridkiln_check_bounds(int64_t index, uint64_t length);

// Random numbers. Each thread has a stream of its own, which the launch's seed and its place in the grid decide.

GRIDKILN_DEVICE uint32_t gridkiln_random_u32(void);
GRIDKILN_DEVICE uint64_t gridkiln_random_u64(void);
GRIDKILN_DEVICE float gridkiln_random_uniform_f32(void); ///< At least 0, and below 1.
GRIDKILN_DEVICE double gridkiln_random_uniform_f64(void);
GRIDKILN_DEVICE float gridkiln_random_normal_f32(void); ///< Mean 0, variance 1.
GRIDKILN_DEVICE double gridkiln_random_normal_f64(void);
GRIDKILN_DEVICE float gridkiln_random_exponential_f32(void); ///< Mean 1.
GRIDKILN_DEVICE double gridkiln_random_exponential_f64(void);
/// Philox4x32-10 itself, which needs no state: replaces the four words of a counter with their random words.
GRIDKILN_DEVICE void gridkiln_philox(uint32_t *words, uint64_t key);

// Kernels that launch kernels.

/// A child starts after those that its block launched before; a tail, once its parent and the parent's other children
/// are done.
enum { GRIDKILN_LAUNCH_CHILD, GRIDKILN_LAUNCH_TAIL };

/// Queues `kernel`, and returns 0 if it could. `arguments` lie as in a C struct, and are copied before this returns.
GRIDKILN_DEVICE int32_t gridkiln_launch(const void *kernel, const void *arguments, uint32_t gridX, uint32_t gridY,
                                        uint32_t gridZ, uint32_t blockX, uint32_t blockY, uint32_t blockZ,
                                        uint32_t sharedBytes, int32_t when);

#ifdef __cplusplus
}
#endif

// NOLINTEND(readability-identifier-naming, modernize-use-using, bugprone-macro-parentheses)

#endif
