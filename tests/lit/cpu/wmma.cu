#include <mma.h>

using namespace nvcuda::wmma;
namespace bits = experimental::precision;

/// Each of two warps multiplies its own rows, in two steps along k. `Bits` is the size of an element of A or B.
template <int M, int N, int K, class Tag, class Stored, class Sum, int Bits = 8 * sizeof(Stored)>
__device__ void check(int *agreeing) {
  constexpr int packed = 8 * sizeof(Stored) / Bits, depth = 2 * K, range = Bits == 1 ? 2 : 7;
  __shared__ __align__(32) Stored a[2 * M * depth / packed], b[N * depth / packed];
  __shared__ __align__(32) Sum d[2 * M * N];
  const auto valueOf = [](int index) { return index * index / 3 % range; };
  const auto fill = [&](Stored *matrix, int count, int first) {
    for (int i = threadIdx.x; i < count / packed; i += blockDim.x) {
      unsigned word = 0;
      for (int j = 0; j < packed; ++j) word |= unsigned(valueOf(first + i * packed + j)) << j * Bits;
      matrix[i] = Stored(word);
    }
  };
  fill(a, 2 * M * depth, 0);
  fill(b, N * depth, 5);
  __syncthreads();

  const int top = threadIdx.x / 32 * M;
  fragment<matrix_a, M, N, K, Tag, row_major> left;
  fragment<matrix_b, M, N, K, Tag, col_major> right;
  fragment<accumulator, M, N, K, Sum> sum;
  fill_fragment(sum, Sum(3));
  for (int k = 0; k < depth; k += K) {
    load_matrix_sync(left, a + (top * depth + k) / packed, depth);
    load_matrix_sync(right, b + k / packed, depth);
    if constexpr (Bits == 1)
      bmma_sync(sum, left, right, sum, experimental::bmmaBitOpAND);
    else
      mma_sync(sum, left, right, sum);
  }
  for (Sum &element : sum.x) element = element * Sum(2);
  store_matrix_sync(d + top * N, sum, N, mem_row_major);
  __syncthreads();

  for (int i = threadIdx.x; i < 2 * M * N; i += blockDim.x) {
    int wanted = 3;
    for (int k = 0; k < depth; ++k) wanted += valueOf(i / N * depth + k) * valueOf(5 + i % N * depth + k);
    atomicAdd(agreeing, int(d[i]) == 2 * wanted);
  }
}

__global__ void products(int *agreeing) {
  check<16, 16, 16, half, half, float>(agreeing++);
  check<32, 8, 16, half, half, half>(agreeing++);
  check<8, 32, 16, __nv_bfloat16, __nv_bfloat16, float>(agreeing++);
  check<16, 16, 8, precision::tf32, float, float>(agreeing++);
  check<16, 16, 16, signed char, signed char, int>(agreeing++);
  check<8, 8, 4, double, double, double>(agreeing++);
  check<8, 8, 32, bits::u4, unsigned, int, 4>(agreeing++);
  check<8, 8, 128, bits::b1, unsigned, int, 1>(agreeing++);
}

/// `x` has 8 rows of 4, and `d` becomes 1 plus the product of it and its transpose.
__global__ void written(const double *x, double *d) {
  asm volatile("{ .reg .f64 a, b, d<2>;"
               "wmma.load.a.sync.aligned.row.m8n8k4.f64 {a}, [%0];"
               "wmma.load.b.sync.aligned.col.m8n8k4.f64 {b}, [%0], 4;"
               "mov.f64 d0, 1.0; mov.f64 d1, 1.0;"
               "wmma.mma.sync.aligned.row.col.m8n8k4.rn.f64.f64.f64.f64 {d0, d1}, {a}, {b}, {d0, d1};"
               "wmma.store.d.sync.aligned.row.m8n8k4.f64 [%1], {d0, d1}; }"
               :
               : "l"(x), "l"(d)
               : "memory");
}
