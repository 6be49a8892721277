#include "kernel.h"

KERNEL philox(uint32_t *words, uint64_t key) { gridkiln_philox(words, key); }

static uint64_t rank() {
  const uint64_t block = gridkiln_block_index(1) * gridkiln_grid_size(0) + gridkiln_block_index(0);
  return (block * gridkiln_block_size(1) + gridkiln_thread_index(1)) * gridkiln_block_size(0) +
         gridkiln_thread_index(0);
}

#define DRAW(name, T)                                                                                                  \
  KERNEL name(T *out, uint32_t count) {                                                                                \
    for (uint32_t index = 0; index < count; ++index) out[rank() * count + index] = gridkiln_random_##name();           \
  }
DRAW(u32, uint32_t)
DRAW(u64, uint64_t)
DRAW(uniform_f32, float)
DRAW(uniform_f64, double)
DRAW(normal_f32, float)
DRAW(normal_f64, double)
DRAW(exponential_f32, float)
DRAW(exponential_f64, double)

static void drawRecursively(uint32_t *out, uint32_t count) {
  if (count == 0) return;
  drawRecursively(out, count - 1);
  out[count - 1] = gridkiln_random_u32();
}

KERNEL fromCallees(uint32_t *out) {
  uint32_t (*volatile draw)() = gridkiln_random_u32;
  out[0] = draw();
  drawRecursively(out + 1, 5);
  out[6] = gridkiln_random_u32();
  out[7] = gridkiln_random_u64() >> 32;
}
