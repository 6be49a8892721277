// Escape times of the Mandelbrot set, with the view passed by value.
struct View {
  double left, top, step;
  int width, height, limit;
};

extern "C" __global__ void mandelbrot(View view, unsigned short *counts) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= view.width || y >= view.height) return;
  const double cr = view.left + x * view.step, ci = view.top + y * view.step;
  double zr = 0, zi = 0;
  int n = 0;
  while (n < view.limit && zr * zr + zi * zi < 4) {
    const double next = zr * zr - zi * zi + cr;
    zi = 2 * zr * zi + ci;
    zr = next;
    ++n;
  }
  counts[y * view.width + x] = n;
}
