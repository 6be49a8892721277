#include "kernel.h"

template <class Arguments>
static int32_t launch(auto *kernel, uint32_t grid, uint32_t block, const Arguments &arguments,
                      int32_t when = GRIDKILN_LAUNCH_CHILD) {
  return gridkiln_launch(reinterpret_cast<const void *>(kernel), &arguments, grid, 1, 1, block, 1, 1, 4 * block, when);
}

struct Range {
  int32_t *values;
  int32_t count;
};

KERNEL fillReversed(int8_t factor, Range range, int16_t offset) {
  auto *const shared = static_cast<int32_t *>(gridkiln_dynamic_shared());
  shared[gridkiln_thread_index(0)] = self();
  gridkiln_sync_block();
  gridkiln_check_bounds(self(), range.count);
  range.values[self()] = shared[gridkiln_block_size(0) - 1 - gridkiln_thread_index(0)] * factor + offset;
}

/// Each thread has a child fill its row of 64.
KERNEL rows(int32_t *values, uint32_t childThreads, int32_t *status) {
  const struct {
    int8_t factor;
    Range range;
    int16_t offset;
  } arguments = {int8_t(self() + 1), {values + 64 * self(), 64}, 1000};
  status[self()] = launch(fillReversed, 2, childThreads, arguments);
}

struct Step {
  uint64_t *digits;
  uint32_t digit;
};

KERNEL append(uint64_t *digits, uint32_t digit) {
  *digits = *digits * 10 + digit;
  if (digit == 1 || digit == 2) launch(append, 1, 1, Step{digits, digit + 1});
}

KERNEL inOrder(uint64_t *digits) {
  launch(append, 1, 1, Step{digits, 9}, GRIDKILN_LAUNCH_TAIL);
  launch(append, 1, 1, Step{digits, 1});
  launch(append, 1, 1, Step{digits, 5});
}

KERNEL drawWord(uint32_t *out) { out[self()] = gridkiln_random_u32(); }
KERNEL storeSeven(uint32_t *out) { out[self()] = 7; }

static void notAKernel(uint32_t *) {}

KERNEL fromTable(uint32_t which, uint32_t *out, int32_t *status) {
  static const void *const volatile table[] = {(void *)drawWord, (void *)storeSeven, (void *)notAKernel};
  for (uint32_t round = 0; round < 2; ++round) *status = launch(table[which], 1, 2, out + 4 * self() + 2 * round);
}
