// The number of Collatz steps from each start down to 1: integer work whose length varies from thread to thread.
extern "C" __global__ void collatz(int n, int *steps) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int count = 0;
  for (unsigned x = i + 1; x != 1; ++count) x = x % 2 == 0 ? x / 2 : 3 * x + 1;
  steps[i] = count;
}
