#include "prelude.h"

extern SHARED unsigned dynamicCells[];

NOINLINE unsigned scanStep(unsigned *cells, unsigned value, unsigned distance) {
  cells[threadRank()] = value;
  __syncthreads();
  if (threadRank() >= distance) value += cells[threadRank() - distance];
  __syncthreads();
  return value;
}

// Two prefix sums, through static and dynamic shared memory. Each thread keeps its values on its stack meanwhile.
KERNEL scanTwice(unsigned *data, unsigned slot) {
  SHARED unsigned cells[1024];
  unsigned kept[8];
  kept[slot] = data[gridRank()];
  for (unsigned distance = 1; distance < blockSize(); distance *= 2) kept[slot] = scanStep(cells, kept[slot], distance);
  kept[7 - slot] = kept[slot];
  for (unsigned distance = 1; distance < blockSize(); distance *= 2)
    kept[7 - slot] = scanStep(dynamicCells, kept[7 - slot], distance);
  cells[threadRank()] = kept[slot];
  dynamicCells[threadRank()] = kept[7 - slot];
  __syncthreads();
  data[gridRank()] = cells[threadRank()] ^ dynamicCells[threadRank()];
}

NOINLINE void exitIf(bool condition) {
  if (condition) asm volatile("exit;");
}

// Half of the threads end in each round, by `return` and by `exit` in turn.
KERNEL sumWhileExiting(unsigned *sums) {
  SHARED unsigned cells[256];
  cells[threadIdx.x] = gridRank();
  for (unsigned half = 128, round = 0; half > 0; half /= 2, ++round) {
    if (threadIdx.x >= half && round % 2) return;
    exitIf(threadIdx.x >= half);
    __syncthreads();
    cells[threadIdx.x] += cells[threadIdx.x + half];
  }
  sums[blockIdx.x] = cells[0];
}

KERNEL countVotes(unsigned *results, unsigned voters) {
  unsigned *own = results + 3 * gridRank();
  own[0] = __nvvm_bar0_popc(threadIdx.x < voters);
  own[1] = __nvvm_bar0_and(threadIdx.x < voters);
  own[2] = __nvvm_bar0_or(threadIdx.x < voters);
}

// Warp 0 produces for warp 1, and warp 2 for warp 3; each pair has two barriers of its own.
KERNEL handOver(unsigned *sums, unsigned rounds) {
  SHARED unsigned cells[2][32];
  const unsigned pair = threadIdx.x / 64, full = 1 + 2 * pair, empty = full + 1;
  const auto arrive = [](unsigned barrier) { asm volatile("bar.arrive %0, 64;" ::"r"(barrier) : "memory"); };
  unsigned sum = 0;
  for (unsigned round = 0; round < rounds * (pair + 1); ++round) {
    if (threadIdx.x % 64 < 32) {
      __nvvm_barrier_sync_cnt(empty, 64);
      cells[pair][31 - lane()] = round + lane();
      arrive(full);
    } else {
      arrive(empty);
      __nvvm_barrier_sync_cnt(full, 64);
      sum = 3 * sum + cells[pair][lane()];
    }
  }
  sums[threadIdx.x] = sum;
}

DEVICE unsigned swapTwice(unsigned *__restrict__ cells) {
  const unsigned before = cells[threadIdx.x];
  __syncthreads();
  cells[threadIdx.x ^ 33] = before;
  __syncthreads();
  const unsigned between = cells[threadIdx.x];
  __syncthreads();
  cells[threadIdx.x ^ 1] = between + 100;
  __syncthreads();
  return between * 1000 + cells[threadIdx.x];
}

KERNEL swapThroughRestrict(unsigned *__restrict__ cells, unsigned *__restrict__ results) {
  results[threadIdx.x] = swapTwice(cells);
}

KERNEL useShortAddresses(unsigned *results, unsigned *global) {
  SHARED unsigned cells[128];
  unsigned local = 0, first, second;
  asm volatile("st.shared.u32 [%0], %1;" ::"r"(sharedAddress(cells) + 4 * threadIdx.x), "r"(gridRank()) : "memory");
  __syncthreads();
  asm volatile("ld.shared.v2.u32 {%0, %1}, [%2 + 8];" : "=r"(first), "=r"(second) : "r"(sharedAddress(cells)));
  const void *volatile pointers[] = {cells, &local, global};
  const void *pointer = pointers[threadIdx.x % 3];
  results[gridRank()] = (first + second) << 3 | __nvvm_isspacep_shared(pointer) | __nvvm_isspacep_local(pointer) << 1 |
                        __nvvm_isspacep_global(pointer) << 2;
}

extern "C" __attribute__((device)) void *malloc(unsigned long);
extern "C" __attribute__((device)) void free(void *);

// Each thread reads and frees what its neighbour allocated.
KERNEL passAllocations(unsigned *results) {
  SHARED unsigned *blocks[64];
  unsigned *own = blocks[threadIdx.x] = static_cast<unsigned *>(malloc(4 * (threadIdx.x + 1)));
  for (unsigned i = 0; i <= threadIdx.x; ++i) own[i] = gridRank() + i;
  __syncthreads();
  unsigned *other = blocks[threadIdx.x ^ 1];
  results[gridRank()] = other[threadIdx.x ^ 1];
  free(other);
}
