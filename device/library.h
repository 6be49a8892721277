// What the parts of the device library share. Portable files use only what is declared here and in device_api.h;
// files named for a dialect or a device define the primitives beneath them.
#pragma once

#include "gridkiln/device_api.h"

#define GRIDKILN_INLINE extern "C" [[gnu::always_inline]]

extern "C" {

// Primitives, besides those that device_api.h declares.

[[noreturn]] void __gridkiln_exit_thread();
/// The word that the blocks of a cooperative launch meet at; null in any other launch.
uint32_t *__gridkiln_grid_arrivals();
/// Whether a generic pointer is into the block's shared memory, or into the thread's stack.
bool __gridkiln_is_shared(const void *address);
bool __gridkiln_is_private(const void *address);

// The compiler replaces each of these with a value that it passes down from the kernel.

[[gnu::const]] void *__gridkiln_mailbox();
[[gnu::const]] const char *__gridkiln_kernel_name();
[[gnu::const]] uint64_t __gridkiln_seed();
/// Whether the kernel has a wait that a thread's exit does not end.
[[gnu::const]] bool __gridkiln_waits_outlast_exit();
/// 32 bytes of the thread's own, which start as zeros.
[[gnu::const]] void *__gridkiln_random_stream();
}

namespace gridkiln::device {

/// Ranks count with x fastest.
[[gnu::always_inline]] inline uint32_t threadRank() {
  const uint32_t row = gridkiln_thread_index(2) * gridkiln_block_size(1) + gridkiln_thread_index(1);
  return row * gridkiln_block_size(0) + gridkiln_thread_index(0);
}

[[gnu::always_inline]] inline uint64_t blockRank() {
  const uint32_t row = gridkiln_block_index(2) * gridkiln_grid_size(1) + gridkiln_block_index(1);
  return uint64_t{row} * gridkiln_grid_size(0) + gridkiln_block_index(0);
}

} // namespace gridkiln::device
