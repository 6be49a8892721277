// Solves many small symmetric systems, one a thread, in loops that carry no unroll pragma.
constexpr int order = 6;

extern "C" __global__ void cholesky(int count, const float *__restrict__ matrices, float *__restrict__ sides) {
  const int s = blockIdx.x * blockDim.x + threadIdx.x;
  if (s >= count) return;
  float a[order][order], b[order];
  for (int i = 0; i < order; ++i) {
    b[i] = sides[i * count + s];
    for (int j = 0; j <= i; ++j) a[i][j] = matrices[(i * order + j) * count + s];
  }
  for (int i = 0; i < order; ++i)
    for (int j = 0; j <= i; ++j) {
      float sum = a[i][j];
      for (int k = 0; k < j; ++k) sum -= a[i][k] * a[j][k];
      a[i][j] = i == j ? rsqrtf(sum) : sum * a[j][j];
    }
  for (int i = 0; i < order; ++i) {
    for (int k = 0; k < i; ++k) b[i] -= a[i][k] * b[k];
    b[i] *= a[i][i];
  }
  for (int i = order - 1; i >= 0; --i) {
    for (int k = i + 1; k < order; ++k) b[i] -= a[k][i] * b[k];
    sides[i * count + s] = b[i] *= a[i][i];
  }
}
