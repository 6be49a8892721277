// Dense and sparse linear algebra, and the layers of a neural network.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cfloat>
#include <cstdint>

// Each thread keeps a square of the result in registers.
template <int Tile, int Each> __global__ void matmul(float *c, const float *a, const float *b, int m, int n, int k) {
  __shared__ float as[Tile][Tile + 1], bs[Tile][Tile];
  constexpr int side = Tile / Each;
  float sums[Each][Each] = {};
  const int row = blockIdx.y * Tile, column = blockIdx.x * Tile;
  for (int start = 0; start < k; start += Tile) {
    for (int i = threadIdx.y * side + threadIdx.x; i < Tile * Tile; i += side * side) {
      const int y = i / Tile, x = i % Tile;
      as[y][x] = row + y < m && start + x < k ? a[(row + y) * k + start + x] : 0;
      bs[y][x] = start + y < k && column + x < n ? b[(start + y) * n + column + x] : 0;
    }
    __syncthreads();
    for (int p = 0; p < Tile; ++p)
      for (int y = 0; y < Each; ++y)
        for (int x = 0; x < Each; ++x) sums[y][x] += as[threadIdx.y * Each + y][p] * bs[p][threadIdx.x * Each + x];
    __syncthreads();
  }
  for (int y = 0; y < Each; ++y)
    for (int x = 0; x < Each; ++x) {
      const int r = row + threadIdx.y * Each + y, s = column + threadIdx.x * Each + x;
      if (r < m && s < n) c[r * n + s] = sums[y][x];
    }
}
template __global__ void matmul<16, 4>(float *, const float *, const float *, int, int, int);

__global__ void transpose(double *out, const double *in, unsigned rows, unsigned columns) {
  __shared__ double tile[32][33];
  for (unsigned j = threadIdx.y; j < 32; j += blockDim.y) {
    const unsigned x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + j;
    if (x < columns && y < rows) tile[j][threadIdx.x] = in[y * columns + x];
  }
  __syncthreads();
  for (unsigned j = threadIdx.y; j < 32; j += blockDim.y) {
    const unsigned x = blockIdx.y * 32 + threadIdx.x, y = blockIdx.x * 32 + j;
    if (x < rows && y < columns) out[y * rows + x] = tile[threadIdx.x][j];
  }
}

template <class T, class Combine> __device__ __forceinline__ T acrossWarp(T value, Combine combine) {
  for (int distance = warpSize / 2; distance > 0; distance /= 2)
    value = combine(value, __shfl_xor_sync(~0u, value, distance));
  return value;
}

template <class T> __device__ T warpSum(T value) {
  return acrossWarp(value, [](auto a, auto b) { return a + b; });
}

// A warp for each row of a matrix in compressed rows.
__global__ void spmvRows(float *y, const int *starts, const int *columns, const float *values, const float *x,
                         int rows) {
  const int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
  if (row >= rows) return;
  float sum = 0;
  for (int i = starts[row] + lane; i < starts[row + 1]; i += 32) sum = fmaf(values[i], __ldg(&x[columns[i]]), sum);
  sum = warpSum(sum);
  if (lane == 0) y[row] = sum;
}

// A thread for each entry; lanes of one row add up before one of them writes.
__global__ void spmvEntries(float *y, const int *rows, const int *columns, const float *values, const float *x, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x, lane = i & 31;
  const int row = i < n ? rows[i] : -1;
  float sum = i < n ? values[i] * x[columns[i]] : 0;
  for (int distance = 1; distance < 32; distance <<= 1) {
    const float other = __shfl_up_sync(~0u, sum, distance);
    if (__shfl_up_sync(~0u, row, distance) == row && lane >= distance) sum += other;
  }
  if ((__shfl_down_sync(~0u, row, 1) != row || lane == 31) && row >= 0) atomicAdd(y + row, sum);
}

__global__ void softmax(float *out, const float *in, int columns) {
  in += blockIdx.x * columns;
  out += blockIdx.x * columns;
  float highest = -FLT_MAX, sum = 0;
  for (int i = threadIdx.x; i < columns; i += 32) {
    const float before = highest;
    highest = fmaxf(highest, in[i]);
    sum = sum * __expf(before - highest) + __expf(in[i] - highest);
  }
  const float overall = acrossWarp(highest, [](float a, float b) { return fmaxf(a, b); });
  sum = warpSum(sum * expf(highest - overall));
  for (int i = threadIdx.x; i < columns; i += 32) out[i] = __fdividef(expf(in[i] - overall), sum);
}

__device__ float blockSum(float value) {
  __shared__ float partial[32];
  value = warpSum(value);
  __syncthreads();
  if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = value;
  __syncthreads();
  return warpSum(threadIdx.x % 32 < blockDim.x / 32 ? partial[threadIdx.x % 32] : 0.f);
}

__global__ void layerNorm(float *out, const float *in, float gain, float epsilon) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x, columns = 4 * blockDim.x;
  float4 v = reinterpret_cast<const float4 *>(in)[i];
  const float mean = blockSum(v.x + v.y + v.z + v.w) / columns;
  v.x -= mean, v.y -= mean, v.z -= mean, v.w -= mean;
  const float scale = gain * rsqrtf(blockSum(v.x * v.x + v.y * v.y + v.z * v.z + v.w * v.w) / columns + epsilon);
  reinterpret_cast<float4 *>(out)[i] = make_float4(v.x * scale, v.y * scale, v.z * scale, v.w * scale);
}

__global__ void halfAxpyRelu(float2 *out, const float2 *x, const float2 *y, float a) {
  const __half2 sum =
      __hfma2(__float2half2_rn(a), __float22half2_rn(x[threadIdx.x]), __float22half2_rn(y[threadIdx.x]));
  const __half zero = 0;
  out[threadIdx.x] = make_float2(sum.x > zero ? sum.x : zero, __half2float(__hmax(__high2half(sum), zero)));
}

__global__ void bfloatGelu(__nv_bfloat16 *values) {
  const float x = values[threadIdx.x];
  values[threadIdx.x] = __float2bfloat16(0.5f * x * (1 + tanhf(0.7978845608f * (x + 0.044715f * x * x * x))));
}

__global__ void quantizedGemv(std::int8_t *out, const std::int8_t *matrix, const std::int8_t *x, int k, float scale) {
  const int *row = (const int *)(matrix + threadIdx.x * k);
  int sum = 0;
  for (int i = 0; i < k / 4; ++i) sum = __dp4a(row[i], ((const int *)x)[i], sum);
  out[threadIdx.x] = max(-128, min(127, __float2int_rn(sum * scale)));
}

static __device__ float2 operator+(float2 a, float2 b) { return {a.x + b.x, a.y + b.y}; }
static __device__ float2 operator-(float2 a, float2 b) { return {a.x - b.x, a.y - b.y}; }
static __device__ float2 operator*(float2 a, float2 b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }

__global__ void fft(float2 *signal, int logSize) {
  extern __shared__ float2 work[];
  const unsigned size = 1u << logSize;
  for (unsigned i = threadIdx.x; i < size; i += blockDim.x) work[__brev(i) >> (32 - logSize)] = signal[i];
  for (unsigned span = 1; span < size; span *= 2) {
    __syncthreads();
    const unsigned k = threadIdx.x % span, i = 2 * (threadIdx.x - k) + k;
    float2 twiddle;
    sincospif(-float(k) / span, &twiddle.y, &twiddle.x);
    const float2 even = work[i], odd = work[i + span] * twiddle;
    work[i] = even + odd;
    work[i + span] = even - odd;
  }
  __syncthreads();
  for (unsigned i = threadIdx.x; i < size; i += blockDim.x) signal[i] = work[i];
}

// Each thread solves a small system of its own, with partial pivoting.
template <class T, int N> __global__ void solve(T (*solutions)[N], const T (*systems)[N][N + 1]) {
  T m[N][N + 1];
  memcpy(m, systems[threadIdx.x], sizeof m);
  for (int c = 0; c < N; ++c) {
    int pivot = c;
    for (int r = c + 1; r < N; ++r)
      if (fabs(m[r][c]) > fabs(m[pivot][c])) pivot = r;
    for (int j = c; j <= N; ++j) {
      const T kept = m[c][j];
      m[c][j] = m[pivot][j];
      m[pivot][j] = kept;
    }
    for (int r = 0; r < N; ++r)
      for (int j = N; j >= c && r != c; --j) m[r][j] -= m[r][c] / m[c][c] * m[c][j];
  }
  for (int r = 0; r < N; ++r) solutions[threadIdx.x][r] = m[r][N] / m[r][r];
}
template __global__ void solve<double, 4>(double (*)[4], const double (*)[4][5]);
