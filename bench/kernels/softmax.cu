// The softmax of each row, one warp a row.
template <typename Combine> static __device__ float acrossWarp(float value, Combine combine) {
  for (int mask = 16; mask > 0; mask /= 2) value = combine(value, __shfl_xor_sync(0xffffffffu, value, mask));
  return value;
}

extern "C" __global__ void softmax(int columns, const float *__restrict__ in, float *__restrict__ out) {
  const long row = blockIdx.x * blockDim.y + threadIdx.y;
  in += row * columns;
  out += row * columns;
  float most = -3.4e38f, sum = 0;
  for (int c = threadIdx.x; c < columns; c += 32) most = fmaxf(most, in[c]);
  most = acrossWarp(most, [](float a, float b) { return fmaxf(a, b); });
  for (int c = threadIdx.x; c < columns; c += 32) sum += expf(in[c] - most);
  const float scale = 1 / acrossWarp(sum, [](float a, float b) { return a + b; });
  for (int c = threadIdx.x; c < columns; c += 32) out[c] = expf(in[c] - most) * scale;
}
