#include "checks.h"

#include <cuda_fp16.h>

#define KERNEL(name) extern "C" __global__ void name(int *report)
#define DONE atomicAdd(report + 1, 1)
#define RANK int(blockDim.x * threadIdx.y + threadIdx.x)
constexpr unsigned all = ~0U;

KERNEL(warps) {
  const int lane = RANK % 32, first = RANK - lane;
  unsigned ownLane, below;
  asm("mov.u32 %0, %%laneid; mov.u32 %1, %%lanemask_lt;" : "=r"(ownLane), "=r"(below));
  CHECK(warpSize == 32 && ownLane == lane && below == (1U << lane) - 1);
  CHECK(__shfl_sync(all, RANK, 3, 8) == RANK / 8 * 8 + 3);
  CHECK(__shfl_down_sync(all, 0.5 * RANK, 16) == 0.5 * (lane < 16 ? RANK + 16 : RANK));
  CHECK(__shfl_up_sync(all, RANK, 1) == (lane == 0 ? RANK : RANK - 1));
  CHECK(__ballot_sync(all, RANK == 33 || RANK == 95) == (first == 0 ? 0 : first == 32 ? 2 : 1U << 31));
  CHECK(__any_sync(all, RANK == 40) == (first == 32));
  CHECK(__all_sync(all, RANK != 40) == (first != 32));
  CHECK(__match_any_sync(all, lane % 4) == 0x11111111U << lane % 4);
  CHECK(__reduce_min_sync(all, -RANK) == -first - 31);
  if (lane % 4 == 1) CHECK(__reduce_add_sync(0x22222222, lane) == 120);
  int ofLeader; // The other lanes pass it unset.
  if (lane == 7) ofLeader = first;
  CHECK(__shfl_sync(all, ofLeader, 7) == first && lane == RANK - first);
  DONE;
}

KERNEL(blocks) {
  __shared__ int tile[96];
  const unsigned address = __cvta_generic_to_shared(tile + RANK);
  asm volatile("st.shared.u32 [%0], %1;" ::"r"(address), "r"(RANK) : "memory");
  CHECK(__syncthreads_count(RANK % 3 == 0) == 32);
  CHECK(tile[95 - RANK] == 95 - RANK);
  CHECK(__syncthreads_or(RANK == 5) & !__syncthreads_and(RANK != 5));
  int old;
  asm volatile("atom.add.acq_rel.cta.s32 %0, [%1], 5;" : "=r"(old) : "l"(tile + RANK) : "memory");
  __threadfence();
  CHECK(old == RANK && tile[RANK] == RANK + 5);
  DONE;
}

KERNEL(arithmetic) {
  // The compiler cannot know that this is 1.
  const int one = gridDim.z;
  const float unit = one;
  CHECK(__byte_perm(0x33221100 * one, 0x77665544, 0x0417) == 0x00441177 && __brev(one) == 1U << 31);
  CHECK(__umulhi(one << 31, 6) == 3 && __funnelshift_l(one << 31, 1, 1) == 3 && __fns(0xf0 * one, 0, 3) == 6);
  CHECK(__float2int_rd(-1.5f * unit) == -2 && __float2uint_rz(-unit) == 0 && __saturatef(2 * unit) == 1);
  NEAR(__sinf(unit) + rsqrtf(4 * unit) + __fdividef(unit, 4) + exp2f(unit), 0.841470985 + 0.5 + 0.25 + 2);
  CHECK(__fmul_rn(unit + 0x1p-23f, unit - 0x1p-23f) - 1 == 0); // Fused, it would not be.
  const __half2 pair = __hfma2(__floats2half2_rn(unit, 2), __floats2half2_rn(3, 4), __floats2half2_rn(0.5f, 1));
  CHECK(__low2float(pair) == 3.5f && __high2float(pair) == 9);
  unsigned low = ~0U, high = 7;
  asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(low) : "r"(one));
  asm volatile("addc.u32 %0, %0, 0;" : "+r"(high));
  CHECK(low == 0 && high == 8);
  DONE;
}
