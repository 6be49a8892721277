#include "prelude.h"

/// As `LaneInput` and `LaneResults` in warp_test.cpp.
struct Input {
  unsigned mask, value, source, amount, width;
};
struct Results {
  unsigned indexed, up, down, crossed, ballot, all, any, uniform, matches, allMatch;
};

// The lanes of each mask run together, and in a turn of their own. Lanes with no mask exit.
KERNEL exchange(const Input *inputs, Results *results) {
  const auto [mask, value, source, amount, width] = inputs[gridRank()];
  if (mask == 0) return;
  Results &own = results[gridRank()];
  const unsigned segment = (32 - width) << 8;
  for (unsigned leader = 0; leader < 32; ++leader) {
    if (__builtin_ctz(mask) != leader) continue;
    own.indexed = __nvvm_shfl_sync_idx_i32(mask, value, source, 31);
    own.up = __nvvm_shfl_sync_up_i32(mask, value, amount, segment);
    own.down = __nvvm_shfl_sync_down_i32(mask, value, amount, segment | 31);
    own.crossed = __nvvm_shfl_sync_bfly_i32(mask, value, amount, segment | 31);
    __nvvm_bar_warp_sync(mask);
    own.ballot = __nvvm_vote_ballot_sync(mask, value & 1);
    own.all = __nvvm_vote_all_sync(mask, value & 1);
    own.any = __nvvm_vote_any_sync(mask, value & 1);
    own.uniform = __nvvm_vote_uni_sync(mask, value & 1);
    own.matches = __nvvm_match_any_sync_i64(mask, 1LL * (value & 3) << 31);
    int unused;
    own.allMatch = __nvvm_match_all_sync_i32p(mask, value & 1, &unused);
  }
}

KERNEL reduce(const Input *inputs, unsigned (*results)[8]) {
  const unsigned mask = inputs[gridRank()].mask, value = inputs[gridRank()].value;
  if (mask == 0) return;
  unsigned *own = results[gridRank()];
  own[0] = __nvvm_redux_sync_add(value, mask);
  own[1] = __nvvm_redux_sync_min(value, mask);
  own[2] = __nvvm_redux_sync_max(value, mask);
  own[3] = __nvvm_redux_sync_umin(value, mask);
  own[4] = __nvvm_redux_sync_umax(value, mask);
  own[5] = __nvvm_redux_sync_and(value, mask);
  own[6] = __nvvm_redux_sync_or(value, mask);
  own[7] = __nvvm_redux_sync_xor(value, mask);
}

// Whichever lanes are active take their tickets with one atomic, as cooperative groups do.
KERNEL takeTickets(unsigned *next, unsigned *taken) {
  for (unsigned round = 0; round < gridRank() % 5; ++round) {
    const unsigned active = __nvvm_activemask(), leader = __builtin_ctz(active);
    unsigned first = 0;
    if (lane() == leader) first = __nvvm_atom_add_gen_i(reinterpret_cast<int *>(next), __builtin_popcount(active));
    first = __nvvm_shfl_sync_idx_i32(active, first, leader, 31);
    ++taken[first + __builtin_popcount(active & __nvvm_read_ptx_sreg_lanemask_lt())];
  }
}

KERNEL showActiveLanes(unsigned (*masks)[3], unsigned rounds) {
  unsigned *own = masks[threadIdx.x];
  for (unsigned round = 0; round < rounds + lane() % 3; ++round) {
    own[0] = __nvvm_activemask();
    if (lane() % 2) own[1] = __nvvm_activemask();
  }
  own[2] = __nvvm_activemask();
}

// The end of a reduction and a scan, as they were written before warps could diverge freely.
KERNEL relyOnLockstep(unsigned *sums) {
  SHARED volatile unsigned cells[64];
  unsigned sum = threadIdx.x + 1;
  for (unsigned distance = 1; distance < blockDim.x / 2; distance *= 2) {
    cells[threadIdx.x] = sum;
    if (lane() + distance < 32) sum += cells[threadIdx.x + distance];
  }
  sums[threadIdx.x] = sum;
}
