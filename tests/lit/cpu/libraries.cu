// The inline PTX of NVIDIA's own headers. Each thread checks its results, and then counts itself.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_scan.cuh>
#include <cuda/semaphore>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cassert>

namespace cg = cooperative_groups;

__device__ cuda::binary_semaphore<cuda::thread_scope_device> lock(1);

__device__ void useBlockAlgorithms(int i) {
  using Scan = cub::BlockScan<int, 128>;
  using Sort = cub::BlockRadixSort<int, 128, 2>;
  __shared__ Scan::TempStorage forScan;
  __shared__ Sort::TempStorage forSort;
  int sum, keys[] = {2 * i * 77 % 256, (2 * i + 1) * 77 % 256};
  Scan(forScan).InclusiveSum(i, sum);
  Sort(forSort).Sort(keys);
  assert(sum == i * (i + 1) / 2 && keys[0] == 2 * i && keys[1] == 2 * i + 1);
}

__device__ void useGroups(int i) {
  const cg::thread_block block = cg::this_thread_block();
  assert(cg::reduce(cg::tiled_partition<8>(block), i, cg::plus<int>()) == i / 8 * 64 + 28);
  assert(cg::reduce(cg::tiled_partition<64>(block), 0.5F, cg::plus<float>()) == 32);
  assert(cg::labeled_partition(cg::tiled_partition<32>(block), i % 4).size() == 8);
  if (i % 2) assert(cg::coalesced_threads().size() == 16);
}

__device__ void useSmallFloats(float x) {
  const __half2 pair = __floats2half2_rn(x, x + 1);
  const __nv_bfloat162 coarse = __floats2bfloat162_rn(x, x + 1);
  assert(__high2float(__hfma2(pair, pair, pair)) == (x + 1) * (x + 2));
  assert(__low2float(coarse * coarse) == x * x);
  assert(fabsf(__high2float(h2exp(pair)) / expf(x + 1) - 1) < 1e-3F);
}

__global__ void check(int *counts) {
  useBlockAlgorithms(threadIdx.x);
  useGroups(threadIdx.x);
  useSmallFloats(threadIdx.x % 8);
  lock.acquire();
  ++counts[0];
  lock.release();
  cg::this_grid().sync();
  atomicAdd(&counts[1], counts[0]);
}
