// SHA-256's compression function on one 64-byte block a thread.
__constant__ unsigned roundKeys[64];

static __device__ unsigned rotated(unsigned x, int n) { return x >> n | x << (32 - n); }

extern "C" __global__ void sha256(const uint4 *__restrict__ blocks, unsigned *__restrict__ states) {
  const unsigned t = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned w[16], h[8];
  for (int i = 0; i < 4; ++i) {
    const uint4 part = blocks[4 * t + i];
    w[4 * i] = part.x, w[4 * i + 1] = part.y, w[4 * i + 2] = part.z, w[4 * i + 3] = part.w;
  }
  for (int i = 0; i < 8; ++i) h[i] = states[8 * t + i];
#pragma unroll
  for (int r = 0; r < 64; ++r) {
    if (r >= 16) {
      const unsigned a = w[(r + 1) % 16], b = w[(r + 14) % 16];
      w[r % 16] +=
          (rotated(a, 7) ^ rotated(a, 18) ^ a >> 3) + w[(r + 9) % 16] + (rotated(b, 17) ^ rotated(b, 19) ^ b >> 10);
    }
    const unsigned first = h[7] + (rotated(h[4], 6) ^ rotated(h[4], 11) ^ rotated(h[4], 25)) +
                           ((h[4] & h[5]) ^ (~h[4] & h[6])) + roundKeys[r] + w[r % 16];
    const unsigned second =
        (rotated(h[0], 2) ^ rotated(h[0], 13) ^ rotated(h[0], 22)) + ((h[0] & h[1]) ^ (h[0] & h[2]) ^ (h[1] & h[2]));
    for (int i = 7; i > 0; --i) h[i] = h[i - 1];
    h[4] += first;
    h[0] = first + second;
  }
  for (int i = 0; i < 8; ++i) states[8 * t + i] += h[i];
}
