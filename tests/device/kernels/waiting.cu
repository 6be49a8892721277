#include "prelude.h"

DEVICE int swapIf(int *cell, int expected, int desired) { return __nvvm_atom_cas_gen_i(cell, expected, desired); }

DEVICE void incrementUnderLock(int *lock, volatile int *count) {
  while (swapIf(lock, 0, 1) != 0);
  __nvvm_membar_gl();
  const int before = *count;
  __nvvm_bar_warp_sync(1U << lane());
  *count = before + 1;
  __nvvm_membar_gl();
  __nvvm_atom_xchg_gen_i(lock, 0);
}

KERNEL countUnderLocks(int *state) {
  SHARED int own[2];
  if (threadIdx.x == 0) own[0] = own[1] = 0;
  __syncthreads();
  incrementUnderLock(&own[0], &own[1]);
  incrementUnderLock(&state[0], &state[1]);
  __syncthreads();
  if (threadIdx.x == 0) __nvvm_atom_add_gen_i(&state[2], own[1]);
}

NOINLINE int peek(const int *cell) { return __atomic_load_n(cell, __ATOMIC_ACQUIRE); }

// A baton goes from the last thread to the first, against the order in which they start.
KERNEL passBackward(int *cells) {
  SHARED volatile int turn;
  if (threadIdx.x == 0) turn = blockDim.x - 1;
  __syncthreads();
  while (turn != threadIdx.x);
  turn = threadIdx.x > 0 ? threadIdx.x - 1 : 2 * blockDim.x - 1;
  // Again, in a loop that does more than wait.
  for (volatile unsigned tries = 0; turn != blockDim.x + threadIdx.x;) tries = tries + 1;
  turn = turn - 1;

  const unsigned rank = gridRank();
  if (rank + 1 < gridDim.x * blockDim.x)
    while (peek(&cells[rank + 1]) == 0) asm volatile("nanosleep.u32 20;");
  __atomic_store_n(&cells[rank], peek(&cells[rank + 1]) + 1, __ATOMIC_RELEASE);
}

// Each block adds to what the one before it published, as a single-pass scan does.
KERNEL chainBlocks(int *next, volatile unsigned long long *totals) {
  SHARED int ticket;
  if (threadIdx.x == 0) ticket = __nvvm_atom_add_gen_i(next, 1);
  __syncthreads();
  while (__nvvm_vote_any_sync(~0U, ticket > 0 && totals[ticket - 1] == 0));
  if (threadIdx.x == 63) totals[ticket] = (ticket > 0 ? totals[ticket - 1] : 0) + ticket + 1;
}

DEVICE void gridBarrier(int *arrived, unsigned &passed) {
  __syncthreads();
  if (threadIdx.x == 0) {
    __atomic_fetch_add(arrived, 1, __ATOMIC_ACQ_REL);
    while (__atomic_load_n(arrived, __ATOMIC_ACQUIRE) < (passed + 1) * gridDim.x);
  }
  ++passed;
  __syncthreads();
}

KERNEL rotateGrid(int *arrived, unsigned *cells, unsigned rounds) {
  for (unsigned round = 0, passed = 0; round < rounds; ++round) {
    const unsigned value = cells[(gridRank() + blockDim.x + 1) % (gridDim.x * blockDim.x)];
    gridBarrier(arrived, passed);
    cells[gridRank()] = value;
    gridBarrier(arrived, passed);
  }
}

/// As `Totals` in waiting_test.cpp.
struct Totals {
  long long wide;
  double precise;
  float single;
  int lowest, highest, bits, flips;
  unsigned wrapped, blocksDone, blockSum;
  unsigned short narrow[2];
};

KERNEL updateTotals(Totals *totals, volatile unsigned *perBlock) {
  SHARED int count;
  const int rank = gridRank();
  __nvvm_atom_add_gen_ll(&totals->wide, 1LL * rank << 20);
  __nvvm_atom_add_gen_d(&totals->precise, 0.5 * rank);
  __nvvm_atom_add_gen_f(&totals->single, 0.25F);
  __nvvm_atom_min_gen_i(&totals->lowest, 7 - rank);
  __nvvm_atom_max_gen_i(&totals->highest, rank - 7);
  __nvvm_atom_or_gen_i(&totals->bits, 1 << rank % 29);
  __nvvm_atom_xor_gen_i(&totals->flips, rank * rank);
  __nvvm_atom_inc_gen_ui(&totals->wrapped, 999);
  __atomic_fetch_add(&totals->narrow[rank % 2], 3, __ATOMIC_RELAXED);

  if (threadIdx.x == 0) count = 0;
  __syncthreads();
  __nvvm_atom_cta_add_gen_i(&count, 2);
  __syncthreads();
  if (threadIdx.x != 0) return;
  perBlock[blockIdx.x] = count;
  __nvvm_membar_gl();
  if (__nvvm_atom_inc_gen_ui(&totals->blocksDone, gridDim.x) != gridDim.x - 1) return;
  for (unsigned block = 0; block < gridDim.x; ++block) totals->blockSum += perBlock[block];
}
