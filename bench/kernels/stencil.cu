// A 7-point Jacobi step that marches along z, keeping three planes of one column in registers.
extern "C" __global__ void stencil(int nx, int ny, int nz, float centre, float side, const float *__restrict__ in,
                                   float *__restrict__ out) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || y < 1 || x >= nx - 1 || y >= ny - 1) return;
  const int plane = nx * ny;
  int at = plane + y * nx + x;
  float below = in[at - plane], here = in[at];
  for (int z = 1; z < nz - 1; ++z, at += plane) {
    const float above = in[at + plane];
    out[at] = centre * here + side * (in[at - 1] + in[at + 1] + in[at - nx] + in[at + nx] + below + above);
    below = here;
    here = above;
  }
}
