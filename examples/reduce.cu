#include "transform.h"

__device__ unsigned blocksRun;

// Adds up `transform(x)` over the array. A block must have `Threads` threads, a power of two.
template <class T, int Threads> __global__ void reduce(T *total, const T *values, int count) {
  __shared__ T partial[Threads];
  const int i = blockIdx.x * Threads + threadIdx.x;
  partial[threadIdx.x] = i < count ? transform(values[i]) : 0;
  for (int half = Threads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
  }
  if (threadIdx.x == 0) {
    atomicAdd(total, partial[0]);
    atomicAdd(&blocksRun, 1);
  }
}
