// Sorts each block's 512 keys with a bitonic network in shared memory.
constexpr unsigned count = 512;

extern "C" __global__ void __launch_bounds__(count) bitonic(unsigned *keys) {
  __shared__ unsigned held[count];
  const unsigned t = threadIdx.x;
  held[t] = keys[blockIdx.x * count + t];
  __syncthreads();
  for (unsigned size = 2; size <= count; size *= 2)
    for (unsigned stride = size / 2; stride > 0; stride /= 2) {
      const unsigned partner = t ^ stride;
      if (partner > t && (held[t] > held[partner]) == ((t & size) == 0)) {
        const unsigned mine = held[t];
        held[t] = held[partner];
        held[partner] = mine;
      }
      __syncthreads();
    }
  keys[blockIdx.x * count + t] = held[t];
}
