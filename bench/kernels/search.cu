// The lower bound of each query in a sorted array, with 64-bit indices.
extern "C" __global__ void search(long count, const long *__restrict__ sorted, long queries,
                                  const long *__restrict__ wanted, long *__restrict__ found) {
  for (long q = blockIdx.x * long(blockDim.x) + threadIdx.x; q < queries; q += gridDim.x * long(blockDim.x)) {
    long low = 0, high = count;
    while (low < high) {
      const long middle = low + (high - low) / 2;
      if (sorted[middle] < wanted[q])
        low = middle + 1;
      else
        high = middle;
    }
    found[q] = low;
  }
}
