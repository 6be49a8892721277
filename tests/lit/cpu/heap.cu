// Kernels for heap.test.
__device__ char *volatile block;

extern "C" __global__ void overrun_block(int *allocated, long reach) {
  block = static_cast<char *>(malloc(24));
  for (long i = 0; i != reach; i += reach < 0 ? -1 : 1) block[i] = -1;
  free(block);
  block = static_cast<char *>(malloc(3000));
  *allocated = block != nullptr;
}

extern "C" __global__ void use_freed_block(int *allocated) {
  block = static_cast<char *>(malloc(24));
  free(block);
  for (int i = 0; i < 24; ++i) block[i] = 7;
  for (int i = 0; i < 2; ++i) block = static_cast<char *>(malloc(24));
  *allocated = block != nullptr;
}

__device__ volatile int counts[4] = {1};

extern "C" __global__ void overrun_variable(int count) {
  for (int i = 0; i < count; ++i) counts[i] = -1;
}

// Gives the bytes that another block overwrote, whether the whole heap is one piece again, and whether it had more.
extern "C" __global__ void churn(int *results) {
  constexpr int slots = 61;
  char *held[slots] = {};
  unsigned sizes[slots] = {}, random = 1;
  for (int turn = 0; turn < 5000; ++turn) {
    random = random * 1664525 + 1013904223;
    const int slot = (random >> 8) % slots;
    for (unsigned i = 0; i < sizes[slot]; ++i) results[0] += held[slot][i] != slot;
    free(held[slot]);
    sizes[slot] = random >> 23;
    held[slot] = static_cast<char *>(malloc(sizes[slot]));
    for (unsigned i = 0; i < sizes[slot]; ++i) held[slot][i] = slot;
  }
  for (char *each : held) free(each);
  block = static_cast<char *>(malloc(1 << 30));
  results[1] = block != nullptr;
  block = static_cast<char *>(malloc(1));
  results[2] = block != nullptr;
}
