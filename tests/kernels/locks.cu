// Apart from the other kernels, since a target that promises no forward progress refuses the whole file.

// Threads of one warp compete for the locks too.
__global__ void transfer(volatile long long *balances, int *locks, const int3 *orders) {
  const int3 order = orders[blockIdx.x * blockDim.x + threadIdx.x];
  const auto add = [&](int account, int amount) {
    while (atomicCAS(locks + account, 0, 1) != 0) {
    }
    __threadfence();
    balances[account] = balances[account] + amount;
    __threadfence();
    atomicExch(locks + account, 0);
  };
  add(order.x, -order.z);
  add(order.y, order.z);
}
