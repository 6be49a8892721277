// Stencils, images and simulations.

__global__ void heat3d(float *__restrict__ out, const float *__restrict__ in, int nx, int ny, int nz, float alpha) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || y < 1 || x >= nx - 1 || y >= ny - 1) return;
  const int plane = nx * ny;
  int i = plane + y * nx + x;
  float below = in[i - plane], here = in[i];
  for (int z = 1; z < nz - 1; ++z, i += plane) {
    const float above = in[i + plane];
    out[i] = here + alpha * (in[i - 1] + in[i + 1] + in[i - nx] + in[i + nx] + below + above - 6 * here);
    below = here;
    here = above;
  }
}

__constant__ float taps[5][5];

__global__ void convolve(float *out, const float *in, int width, int height) {
  extern __shared__ float tile[];
  const int tileWidth = blockDim.x + 4, tileHeight = blockDim.y + 4;
  const int left = blockIdx.x * blockDim.x - 2, top = blockIdx.y * blockDim.y - 2;
  for (int i = threadIdx.y * blockDim.x + threadIdx.x; i < tileWidth * tileHeight; i += blockDim.x * blockDim.y)
    tile[i] = in[min(max(top + i / tileWidth, 0), height - 1) * width + min(max(left + i % tileWidth, 0), width - 1)];
  __syncthreads();
  const int x = left + 2 + threadIdx.x, y = top + 2 + threadIdx.y;
  if (x >= width || y >= height) return;
  float sum = 0;
#pragma unroll
  for (int dy = 0; dy < 5; ++dy)
#pragma unroll
    for (int dx = 0; dx < 5; ++dx) sum += taps[dy][dx] * tile[(threadIdx.y + dy) * tileWidth + threadIdx.x + dx];
  out[y * width + x] = sum;
}

template <class T> struct Image {
  T *pixels;
  short width, height;

  __device__ T &wrapped(int x, int y) const { return pixels[(y + height) % height * width + (x + width) % width]; }
};

__global__ void life(Image<bool> next, Image<const bool> now) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= now.width || y >= now.height) return;
  int neighbours = 0;
  for (int dy : {-1, 0, 1})
    for (int dx : {-1, 0, 1}) neighbours += (dx || dy) && now.wrapped(x + dx, y + dy);
  next.wrapped(x, y) = neighbours == 3 || (neighbours == 2 && now.wrapped(x, y));
}

__global__ void medianOfGray(unsigned char *out, const uchar4 *in, int width) {
  const auto gray = [=](int dx, int dy) {
    const uchar4 p = in[(blockIdx.x + dy) * width + threadIdx.x + dx];
    return (unsigned char)((77 * p.x + 150 * p.y + 29 * p.z) >> 8);
  };
  unsigned char window[9];
  for (int i = 0; i < 9; ++i) window[i] = gray(i % 3, i / 3);
  for (int i = 1; i < 9; ++i) {
    const unsigned char value = window[i];
    int j = i;
    for (; j > 0 && window[j - 1] > value; --j) window[j] = window[j - 1];
    window[j] = value;
  }
  out[blockIdx.x * blockDim.x + threadIdx.x] = window[4];
}

struct Vec {
  float x, y, z;

  __device__ Vec operator+(Vec o) const { return {x + o.x, y + o.y, z + o.z}; }
  __device__ Vec operator-(Vec o) const { return {x - o.x, y - o.y, z - o.z}; }
  __device__ Vec &operator+=(Vec o) { return *this = *this + o; }
  friend __device__ Vec operator*(float s, Vec v) { return {s * v.x, s * v.y, s * v.z}; }
  friend __device__ float dot(Vec a, Vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
};

__global__ void __launch_bounds__(64) nbody(Vec *acceleration, const float4 *bodies, int n, float softening) {
  __shared__ float4 tile[64];
  const int i = blockIdx.x * 64 + threadIdx.x;
  const float4 me = bodies[min(i, n - 1)];
  Vec sum = {};
  for (int start = 0; start < n; start += 64) {
    tile[threadIdx.x] = start + threadIdx.x < n ? bodies[start + threadIdx.x] : make_float4(0, 0, 0, 0);
    __syncthreads();
#pragma unroll 8
    for (const float4 &other : tile) {
      const Vec r = Vec{other.x, other.y, other.z} - Vec{me.x, me.y, me.z};
      const float inverse = rsqrtf(dot(r, r) + softening);
      sum += other.w * inverse * inverse * inverse * r;
    }
    __syncthreads();
  }
  if (i < n) acceleration[i] = sum;
}

struct Shape {
  __device__ virtual float distance(Vec p) const = 0;
};

struct Sphere final : Shape {
  Vec center;
  float radius;

  __device__ Sphere(Vec center, float radius) : center(center), radius(radius) {}
  __device__ float distance(Vec p) const override { return sqrtf(dot(p - center, p - center)) - radius; }
};

struct Wall final : Shape {
  __device__ float distance(Vec p) const override { return 9 - p.z; }
};

__global__ void march(float *depth, int size) {
  const Sphere sphere({0, 0, 5}, 1.5f);
  const Wall wall;
  const Shape *scene[] = {&sphere, &wall};
  Vec direction = {(threadIdx.x + 0.5f) / size - 0.5f, (blockIdx.x + 0.5f) / size - 0.5f, 1};
  direction = 1 / norm3df(direction.x, direction.y, direction.z) * direction;
  float t = 0;
  for (int step = 0; step < 1000; ++step) {
    float nearest = INFINITY;
    for (const Shape *shape : scene) nearest = fminf(nearest, shape->distance(t * direction));
    if (nearest < 1e-5f) break;
    t += nearest;
  }
  depth[blockIdx.x * size + threadIdx.x] = t;
}

// One antidiagonal of the table at a time.
__global__ void editDistance(int *result, const char *a, const char *b, int length) {
  __shared__ short diagonals[3][64];
  short *older = diagonals[0], *old = diagonals[1], *current = diagonals[2];
  const int i = threadIdx.x;
  for (int d = 0; d <= 2 * length; ++d) {
    const int j = d - i;
    if (i <= length && j >= 0 && j <= length)
      current[i] = i == 0 || j == 0 ? d : min(older[i - 1] + (a[i - 1] != b[j - 1]), min(old[i - 1], old[i]) + 1);
    __syncthreads();
    short *const spare = older;
    older = old, old = current, current = spare;
  }
  if (i == 0) *result = old[length];
}

__global__ void europeanCall(double *price, const double *spot, double strike, double rate, double volatility, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    const double d = (log(spot[i] / strike) + rate + pow(volatility, 2) / 2) / volatility;
    price[i] = spot[i] * normcdf(d) - strike * exp(-rate) * normcdf(d - volatility);
  }
}
