#include "prelude.h"

DEVICE void clusterBarrier() {
  __nvvm_barrier_cluster_arrive();
  __nvvm_barrier_cluster_wait();
}

// Each block adds to the next one's shared memory, and then reads what that holds.
KERNEL visitNeighbour(int *results) {
  SHARED int total;
  if (threadIdx.x == 0) total = 1000 * (blockIdx.y * gridDim.x + blockIdx.x);
  clusterBarrier();
  const unsigned next = (__nvvm_read_ptx_sreg_cluster_ctarank() + 1) % __nvvm_read_ptx_sreg_cluster_nctarank();
  int *remote = static_cast<int *>(__nvvm_mapa(&total, next));
  __nvvm_atom_add_gen_i(remote, 1);
  clusterBarrier();
  if (threadIdx.x == 5) results[blockIdx.y * gridDim.x + blockIdx.x] = *remote;
  clusterBarrier();
}

DEVICE void waitForPhase(unsigned barrier, unsigned parity) {
  asm volatile("{ .reg .pred done; again: mbarrier.try_wait.parity.shared.b64 done, [%0], %1; @!done bra again; }"
               :
               : "r"(barrier), "r"(parity)
               : "memory");
}

// The last thread fetches each tile with a bulk copy; then every thread fetches one word by itself.
KERNEL copyAsynchronously(const unsigned *tiles, unsigned *sums, unsigned tileCount) {
  alignas(16) SHARED unsigned tile[64];
  SHARED unsigned long long object;
  const unsigned barrier = sharedAddress(&object);
  if (threadIdx.x == 0) asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;" ::"r"(barrier) : "memory");
  unsigned sum = 0;
  for (unsigned i = 0; i < tileCount; ++i) {
    __syncthreads();
    if (threadIdx.x == 63) asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 256;" ::"r"(barrier) : "memory");
    __syncthreads();
    if (threadIdx.x == 63)
      asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], 256, [%2];"
                   :
                   : "r"(sharedAddress(tile)), "l"(tiles + 64 * i), "r"(barrier)
                   : "memory");
    waitForPhase(barrier, i % 2);
    sum += tile[threadIdx.x];
  }
  __syncthreads();
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4; cp.async.wait_all;"
               :
               : "r"(sharedAddress(tile + 63 - threadIdx.x)), "l"(tiles + threadIdx.x)
               : "memory");
  __syncthreads();
  sums[threadIdx.x] = sum + 10000 * tile[threadIdx.x];
}
