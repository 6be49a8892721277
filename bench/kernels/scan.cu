// An inclusive prefix sum of each block's part: four items a thread, loaded as one vector. Blocks of 256 threads.
static __device__ int warpScan(int value) {
  for (int step = 1; step < 32; step *= 2) {
    const int other = __shfl_up_sync(0xffffffffu, value, step);
    if (threadIdx.x % 32 >= step) value += other;
  }
  return value;
}

extern "C" __global__ void scan(const int4 *__restrict__ in, int4 *__restrict__ out, int *__restrict__ totals) {
  __shared__ int warps[8];
  const int i = blockIdx.x * 256 + threadIdx.x, warp = threadIdx.x / 32;
  int4 v = in[i];
  v.y += v.x;
  v.z += v.y;
  v.w += v.z;
  const int inclusive = warpScan(v.w);
  if (threadIdx.x % 32 == 31) warps[warp] = inclusive;
  __syncthreads();
  int before = inclusive - v.w;
  for (int w = 0; w < 8; ++w)
    if (w < warp) before += warps[w];
  out[i] = make_int4(v.x + before, v.y + before, v.z + before, v.w + before);
  if (threadIdx.x == 255) totals[blockIdx.x] = v.w + before;
}
