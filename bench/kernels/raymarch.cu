// Sphere tracing of a small scene of signed distances, written with a vector class.
struct Vec {
  float x, y, z;
  __device__ Vec operator+(const Vec &o) const { return {x + o.x, y + o.y, z + o.z}; }
  __device__ Vec operator-(const Vec &o) const { return {x - o.x, y - o.y, z - o.z}; }
  __device__ Vec operator*(float s) const { return {x * s, y * s, z * s}; }
  __device__ float dot(const Vec &o) const { return x * o.x + y * o.y + z * o.z; }
  __device__ Vec unit() const { return *this * rsqrtf(dot(*this)); }
};

struct Scene {
  Vec eye, light, centres[4];
  float radii[4];
  int spheres;
};

static __device__ float distanceTo(const Scene &scene, const Vec &p) {
  float nearest = p.y + 1;
  for (int s = 0; s < scene.spheres; ++s) {
    const Vec d = p - scene.centres[s];
    nearest = fminf(nearest, sqrtf(d.dot(d)) - scene.radii[s]);
  }
  return nearest;
}

extern "C" __global__ void raymarch(Scene scene, int size, float *image) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= size || y >= size) return;
  const Vec direction = Vec{2.0f * x / size - 1, 1 - 2.0f * y / size, 1.5f}.unit();
  float travelled = 0, shade = 0;
  for (int step = 0; step < 96 && travelled < 50; ++step) {
    const Vec p = scene.eye + direction * travelled;
    const float d = distanceTo(scene, p);
    if (d < 1e-3f) {
      const Vec normal{distanceTo(scene, p + Vec{1e-2f, 0, 0}) - d, distanceTo(scene, p + Vec{0, 1e-2f, 0}) - d,
                       distanceTo(scene, p + Vec{0, 0, 1e-2f}) - d};
      shade = fmaxf(normal.unit().dot(scene.light), 0.1f);
      break;
    }
    travelled += d;
  }
  image[y * size + x] = shade;
}
