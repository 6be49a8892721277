// The little of CUDA that the test kernels need, so that they build with no toolkit.
#pragma once

#include <__clang_cuda_builtin_vars.h>

#define KERNEL extern "C" __attribute__((global)) void
#define DEVICE static __attribute__((device))
#define NOINLINE static __attribute__((device, noinline))
#define SHARED __attribute__((shared))

DEVICE unsigned blockSize() { return blockDim.x * blockDim.y * blockDim.z; }
DEVICE unsigned threadRank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
DEVICE unsigned gridRank() { return blockIdx.x * blockSize() + threadRank(); }
DEVICE unsigned lane() { return __nvvm_read_ptx_sreg_laneid(); }

/// The 32-bit address that inline PTX takes for shared memory.
DEVICE unsigned sharedAddress(const void *pointer) {
  unsigned address;
  asm("{ .reg .u64 wide; cvta.to.shared.u64 wide, %1; cvt.u32.u64 %0, wide; }" : "=r"(address) : "l"(pointer));
  return address;
}
