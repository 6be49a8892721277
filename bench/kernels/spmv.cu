// A sparse matrix in compressed rows times a vector, one thread a row.
extern "C" __global__ void spmv(int rows, const int *__restrict__ starts, const int *__restrict__ columns,
                                const double *__restrict__ values, const double *__restrict__ x,
                                double *__restrict__ y) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= rows) return;
  double sum = 0;
  for (int i = starts[row]; i < starts[row + 1]; ++i) sum += values[i] * x[columns[i]];
  y[row] = sum;
}
