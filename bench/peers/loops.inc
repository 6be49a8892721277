// Lets a host compiler run the CUDA kernels that have no barrier as OpenMP loops. The suite gives each kernel the four
// built-in indices as its first parameters, and `launch` inlines it into the loop over a block's threads.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#define __device__
#define __forceinline__ inline __attribute__((always_inline))
#define __constant__

struct Index {
  unsigned x, y, z;
};

struct uint2 {
  unsigned x, y;
};

using std::max, std::min;
inline uint2 make_uint2(unsigned x, unsigned y) { return {x, y}; }
inline unsigned __umulhi(unsigned a, unsigned b) { return std::uint64_t{a} * b >> 32; }
inline unsigned atomicAdd(unsigned *place, unsigned step) { return __atomic_fetch_add(place, step, __ATOMIC_RELAXED); }
inline float rsqrtf(float x) { return 1 / sqrtf(x); }
#define cospif(x) cosf(3.14159265f * (x))

template <auto kernel, class... Parameters>
void launch(void (*)(Index, Index, Index, Index, Parameters...), void **arguments, Index grid, Index block) {
  const int blocks = grid.x * grid.y;
  [&]<std::size_t... place>(std::index_sequence<place...>) {
    [&](Parameters... values) {
#pragma omp parallel for schedule(dynamic, blocks / 256 + 1)
      for (int b = 0; b < blocks; ++b)
        for (unsigned y = 0; y < block.y; ++y)
          for (unsigned x = 0; x < block.x; ++x) kernel({x, y, 0}, {b % grid.x, b / grid.x, 0}, block, grid, values...);
    }(*static_cast<Parameters *>(arguments[place])...);
  }(std::index_sequence_for<Parameters...>());
}

/// Spreads an ISPC kernel over the cores in the same way.
extern "C" void spread(void (*kernel)(void **, int, int), void **arguments, int count) {
  constexpr int piece = 256;
#pragma omp parallel for schedule(dynamic, count / piece / 256 + 1)
  for (int first = 0; first < count; first += piece) kernel(arguments, first, first + piece);
}
