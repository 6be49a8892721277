// The mean payoff of an Asian option, from a counter-based generator and Box-Muller normals.
static __device__ uint2 mixed(unsigned counter, unsigned stream, unsigned key) {
  uint2 state = make_uint2(counter, stream);
  for (int round = 0; round < 10; ++round, key += 0x9E3779B9u)
    state = make_uint2(__umulhi(0xD256D193u, state.x) ^ key ^ state.y, 0xD256D193u * state.x);
  return state;
}

extern "C" __global__ void montecarlo(int steps, unsigned seed, float drift, float spread, float strike,
                                      float *payoff) {
  const unsigned path = blockIdx.x * blockDim.x + threadIdx.x;
  float price = 1, sum = 0;
  for (int step = 0; step < steps; ++step) {
    const uint2 bits = mixed(step, path, seed);
    const float normal = sqrtf(-2 * logf((bits.x + 1.0f) * 0x1p-32f)) * cospif(bits.y * 0x1p-31f);
    price *= expf(drift + spread * normal);
    sum += price;
  }
  payoff[path] = fmaxf(sum / steps - strike, 0.0f);
}
