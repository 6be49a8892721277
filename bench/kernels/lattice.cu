// One stream-and-collide step of a D2Q9 lattice Boltzmann fluid on a periodic grid.
extern "C" __global__ void lattice(int nx, int ny, float omega, const float *__restrict__ in, float *__restrict__ out) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
  if (x >= nx) return;
  const int cx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, cy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
  float f[9], density = 0, ux = 0, uy = 0;
  for (int q = 0; q < 9; ++q) {
    f[q] = in[(q * ny + (y - cy[q] + ny) % ny) * nx + (x - cx[q] + nx) % nx];
    density += f[q];
    ux += cx[q] * f[q];
    uy += cy[q] * f[q];
  }
  ux /= density;
  uy /= density;
  for (int q = 0; q < 9; ++q) {
    const float weight = q == 0 ? 4.0f / 9 : q < 5 ? 1.0f / 9 : 1.0f / 36, along = 3 * (cx[q] * ux + cy[q] * uy);
    const float rest = weight * density * (1 + along + 0.5f * along * along - 1.5f * (ux * ux + uy * uy));
    out[(q * ny + y) * nx + x] = f[q] + omega * (rest - f[q]);
  }
}
