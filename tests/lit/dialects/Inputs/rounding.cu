// Each thread draws operands from its index, many of them extreme or close to cancelling, and rounds in every mode.
__device__ unsigned long long draw(unsigned long long &state) {
  state = state * 6364136223846793005ULL + 1442695040888963407ULL;
  return (state ^ state >> 29) * 0xbf58476d1ce4e5b9ULL;
}

__device__ double drawNumber(unsigned long long &state) {
  const unsigned long long kind = draw(state) >> 60, bits = draw(state) >> (kind % 2 ? 0 : 50) << (kind % 2 ? 0 : 50);
  const unsigned long long lowest[] = {0, 500, 880, 1020, 1020, 1020, 1140, 2040};
  return __longlong_as_double((bits & 0x800fffffffffffff) | (lowest[kind / 2] + (draw(state) >> 61)) << 52);
}

__device__ long long bitsOf(double x) { return x != x ? -1 : __double_as_longlong(x); }

#define IN_MODE(mode)                                                                                                  \
  __dadd_##mode(a, b), __dmul_##mode(a, b), __ddiv_##mode(a, b), __dsqrt_##mode(a), __fma_##mode(a, b, c),             \
      __fma_##mode(a, b, -(a * b)), __dadd_##mode(a, -a), __ll2double_##mode(state), __ull2float_##mode(state),        \
      __double2float_##mode(a), __fmaf_##mode(a, b, c)

extern "C" __global__ void k(long long *out) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned long long state = thread;
  const double a = drawNumber(state), b = drawNumber(state), c = drawNumber(state);
  const double results[] = {IN_MODE(rz), IN_MODE(ru), IN_MODE(rd)};
  for (int i = 0; i < 33; ++i) out[33 * thread + i] = bitsOf(results[i]);
}
