// Each element takes one of four routes through the math library, by its value.
extern "C" __global__ void branchy(int n, const float *__restrict__ in, float *__restrict__ out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float x = in[i];
  float y = 0;
  if (x < 1) {
    y = expf(-x * x) * cosf(3 * x);
  } else if (x < 2) {
    y = logf(x) / sqrtf(x);
  } else if (x < 3) {
    for (int k = 1; k < 4 * x - 6; ++k) y += sinf(k * x) / k;
  } else {
    y = tanhf(x - 3.5f) + powf(x, 0.3f);
  }
  out[i] = y;
}
