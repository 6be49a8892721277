// Some kernels of ../kernels in ISPC. Each call runs the elements from `first` to `end`, which lie in one row.
// `arguments` has the address of each of the kernel's arguments.
#define KERNEL(name) export void name(void *uniform arguments[], uniform int first, uniform int end)
#define VALUE(type, index) (*((uniform type * uniform) arguments[index]))
#define BUFFER(type, index) (*((uniform type * uniform * uniform) arguments[index]))

struct View {
  double left, top, step;
  int width, height, limit;
};

KERNEL(mandelbrot) {
  const uniform View view = VALUE(View, 0);
  uniform unsigned int16 *uniform counts = BUFFER(unsigned int16, 1);
  const uniform int y = first / view.width;
  foreach (i = first ... end) {
    const double cr = view.left + (i - y * view.width) * view.step, ci = view.top + y * view.step;
    double zr = 0, zi = 0;
    int n = 0;
    while (and(n < view.limit, zr * zr + zi * zi < 4)) {
      const double next = zr * zr - zi * zi + cr;
      unmasked {
        zi = 2 * zr * zi + ci;
        zr = next;
      }
      ++n;
    }
    counts[i] = n;
  }
}

KERNEL(branchy) {
  const uniform float *uniform source = BUFFER(float, 1);
  uniform float *uniform out = BUFFER(float, 2);
  foreach (i = first ... end) {
    const float x = source[i];
    float y = 0;
    if (x < 1) {
      y = exp(-x * x) * cos(3 * x);
    } else if (x < 2) {
      y = log(x) / sqrt(x);
    } else if (x < 3) {
      for (uniform int k = 1; k < 4 * x - 6; ++k) y += sin(k * x) / k;
    } else {
      y = 1 - 2 / (exp(2 * (x - 3.5f)) + 1) + pow(x, 0.3f); // ISPC has no tanh.
    }
    out[i] = y;
  }
}

KERNEL(collatz) {
  uniform int *uniform steps = BUFFER(int, 1);
  foreach (i = first ... end) {
    int count = 0;
    for (unsigned int x = i + 1; x != 1; ++count) x = (x & 1) == 0 ? x >> 1 : 3 * x + 1;
    steps[i] = count;
  }
}

KERNEL(spmv) {
  const uniform int *uniform starts = BUFFER(int, 1), *uniform columns = BUFFER(int, 2);
  const uniform double *uniform values = BUFFER(double, 3), *uniform x = BUFFER(double, 4);
  uniform double *uniform y = BUFFER(double, 5);
  foreach (row = first ... end) {
    double sum = 0;
    const int stop = starts[row + 1];
    for (int i = starts[row]; i < stop; ++i) sum += values[i] * x[columns[i]];
    y[row] = sum;
  }
}

KERNEL(search) {
  const uniform int64 count = VALUE(int64, 0);
  const uniform int64 *uniform sorted = BUFFER(int64, 1), *uniform wanted = BUFFER(int64, 3);
  uniform int64 *uniform found = BUFFER(int64, 4);
  foreach (q = first ... end) {
    const int64 key = wanted[q];
    int64 low = 0, high = count;
    while (low < high) {
      const int64 middle = low + ((high - low) >> 1);
      if (sorted[middle] < key)
        low = middle + 1;
      else
        high = middle;
    }
    found[q] = low;
  }
}
