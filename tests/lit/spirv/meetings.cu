// Barriers and warp operations that a block does not reach together. `meetings.py` has the values that they give.
constexpr unsigned all = 0xffffffff;

extern "C" __global__ void earlyExit(int *out, int count) {
  __shared__ int values[96];
  if (threadIdx.x >= count) return;
  values[threadIdx.x] = threadIdx.x * threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = values[count - 1 - threadIdx.x] + __syncthreads_count(threadIdx.x % 3 == 0);
}

/// The first threads leave first, one in each turn.
extern "C" __global__ void staggered(int *out, int) {
  __shared__ int turn;
  for (int i = 0; i <= threadIdx.x; ++i) {
    if (i == threadIdx.x) turn = 2 * i;
    __syncthreads();
    out[threadIdx.x] += turn;
    __syncthreads();
  }
}

__device__ __noinline__ int warpSum(int value) {
  for (int distance = 16; distance > 0; distance /= 2) value += __shfl_down_sync(all, value, distance);
  return value;
}

extern "C" __global__ void blockSum(int *out, int) {
  extern __shared__ int sums[];
  const int sum = warpSum(threadIdx.x);
  if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  const int total = warpSum(threadIdx.x < blockDim.x / 32 ? sums[threadIdx.x] : 0);
  if (threadIdx.x == 0) *out = total;
}

extern "C" __global__ void together(int *out, int count) {
  out[threadIdx.x] = __shfl_xor_sync(all, threadIdx.x, 5) + __popc(__ballot_sync(all, threadIdx.x < count));
}

/// Odd and even lanes go separate ways for different times, and then need one another.
extern "C" __global__ void halves(int *out, int) {
  int value = threadIdx.x;
  if (threadIdx.x % 2) {
    for (int i = 0; i < 3; ++i) value += __shfl_xor_sync(0xaaaaaaaa, value, 2 << i);
  } else {
    value = __popc(__ballot_sync(0x55555555, threadIdx.x % 4 == 0));
  }
  out[threadIdx.x] = __shfl_xor_sync(all, value, 1);
}

extern "C" __global__ void activeLanes(int *out, int) {
  for (int i = 0; i < threadIdx.x % 4; ++i) {
    if (threadIdx.x % 8 < 4) out[threadIdx.x] += __popc(__activemask());
    out[threadIdx.x] += 100 * __popc(__activemask());
  }
  out[threadIdx.x] += 10000 * __popc(__activemask());
}

__device__ __noinline__ int checked(int value, int count) {
  if (value == count) __trap();
  return value;
}

extern "C" __global__ void failBeforeBarrier(int *out, int count) {
  __shared__ int values[96];
  values[threadIdx.x] = checked(threadIdx.x, count);
  __syncthreads();
  out[threadIdx.x] = values[95 - threadIdx.x];
}
