// Graphs, tables, trees and bits.
#include <array>
#include <cassert>
#include <cstdint>

struct Graph {
  const int *starts, *targets;

  struct Range {
    const int *first, *last;
    __device__ const int *begin() const { return first; }
    __device__ const int *end() const { return last; }
  };
  __device__ Range neighbours(int v) const { return {targets + starts[v], targets + starts[v + 1]}; }
};

__global__ void expandFrontier(Graph graph, int *levels, const int *frontier, int size, int *next, int *nextSize) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= size) return;
  for (const int neighbour : graph.neighbours(frontier[i]))
    if (atomicCAS(&levels[neighbour], -1, levels[frontier[i]] + 1) == -1) next[atomicAdd(nextSize, 1)] = neighbour;
}

__device__ int findRoot(volatile int *parents, int v) {
  while (parents[v] != v) v = parents[v];
  return v;
}

// Union-find, in which the smaller root wins.
__global__ void unite(int *parents, const int2 *edges) {
  auto [a, b] = edges[blockIdx.x * blockDim.x + threadIdx.x];
  while ((a = findRoot(parents, a)) != (b = findRoot(parents, b)))
    if (atomicCAS(parents + max(a, b), max(a, b), min(a, b)) == max(a, b)) break;
}

namespace table {

struct Slot {
  unsigned long long key;
  unsigned count;
};

__device__ std::uint64_t mix(std::uint64_t x) { return __umul64hi(x ^ x >> 29, 0x9e3779b97f4a7c15) ^ x * 0x2545f491; }

template <class Visit> __device__ void probe(Slot *slots, unsigned capacity, std::uint64_t key, Visit &&isDone) {
  unsigned tries = 0;
  for (unsigned i = mix(key) % capacity; !isDone(slots[i]); i = (i + 1) % capacity) {
    ++tries;
    assert(tries < capacity && "the table is full");
  }
}

__global__ void insert(Slot *slots, unsigned capacity, const std::uint64_t *keys) {
  const std::uint64_t key = keys[blockIdx.x * blockDim.x + threadIdx.x];
  probe(slots, capacity, key, [&](Slot &slot) {
    const auto found = atomicCAS(&slot.key, 0, key);
    if (found != 0 && found != key) return false;
    atomicAdd(&slot.count, 1);
    return true;
  });
}

__global__ void lookUp(unsigned *counts, Slot *slots, unsigned capacity, const std::uint64_t *keys) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  probe(slots, capacity, keys[i], [&](const Slot &slot) {
    counts[i] = slot.count;
    return slot.key == 0 || slot.key == keys[i];
  });
}

} // namespace table

// A sorted array as a balanced tree, walked with a stack.
__global__ void countInRange(int *counts, const float *sorted, int n, const float2 *ranges) {
  const float2 range = ranges[threadIdx.x];
  int2 stack[24], *top = stack;
  *top++ = make_int2(0, n);
  int count = 0;
  while (top != stack) {
    const int2 node = *--top;
    if (node.x >= node.y || sorted[node.x] > range.y || sorted[node.y - 1] < range.x) continue;
    const int middle = (node.x + node.y) >> 1;
    count += range.x <= sorted[middle] && sorted[middle] <= range.y;
    *top++ = {node.x, middle};
    *top++ = {middle + 1, node.y};
  }
  counts[threadIdx.x] = count;
}

__device__ int placeQueens(unsigned all, unsigned columns, unsigned left, unsigned right) {
  int ways = columns == all;
  for (unsigned open = all & ~(columns | left | right); open; open &= open - 1) {
    const unsigned bit = open & -open;
    ways += placeQueens(all, columns | bit, (left | bit) << 1, (right | bit) >> 1);
  }
  return ways;
}

__global__ void queens(int *ways) {
  const unsigned bit = 1u << threadIdx.x;
  atomicAdd(ways, placeQueens((1u << blockDim.x) - 1, bit, bit << 1, bit >> 1));
}

constexpr std::array<std::uint32_t, 256> makeCrcTable() {
  std::array<std::uint32_t, 256> entries = {};
  for (std::uint32_t byte = 0; byte < 256; ++byte) {
    std::uint32_t value = byte;
    for (int bit = 0; bit < 8; ++bit) value = value & 1 ? value >> 1 ^ 0xedb88320 : value >> 1;
    entries[byte] = value;
  }
  return entries;
}

__constant__ const std::array<std::uint32_t, 256> crcTable = makeCrcTable();

__global__ void crc32(std::uint32_t *sums, const std::uint8_t *bytes) {
  std::uint32_t crc = ~0u;
  for (unsigned i = 0; i < threadIdx.x; ++i) crc = crcTable[(crc ^ bytes[i]) & 255] ^ crc >> 8;
  sums[threadIdx.x] = ~crc;
}

__global__ void powerModulo(std::uint64_t *values, std::uint64_t exponent, std::uint64_t modulus) {
  std::uint64_t result = 1;
  for (std::uint64_t base = values[threadIdx.x]; exponent; exponent >>= 1) {
    if (exponent & 1) result = (unsigned __int128)result * base % modulus;
    base = (unsigned __int128)base * base % modulus;
  }
  values[threadIdx.x] = result;
}

struct Step {
  unsigned operation : 2;
  int operand : 14;
};

using Operation = int (*)(int, int);
__device__ int subtract(int a, int b) { return a - b; }
__device__ int rotate(int a, int b) { return __funnelshift_l(a, a, b); }
__device__ Operation operations[] = {subtract, rotate};

__global__ void interpret(int *values, const Step *steps, int length) {
  int value = values[threadIdx.x];
  for (const Step *step = steps; step < steps + length; ++step) switch (step->operation) {
    case 0:
      if (value & 1) ++step;
      break;
    case 1:
      value = __mulhi(value, step->operand);
      [[fallthrough]];
    case 2:
      value ^= unsigned(step->operand) << 17;
      break;
    default:
      value = operations[value >> 4 & 1](value, step->operand);
    }
  values[threadIdx.x] = value;
}

template <class... Coordinates> __device__ float squaredLength(Coordinates... c) { return ((c * c) + ...); }

struct Centroids {
  int count;
  float3 at[6];
};

__global__ void nearestCentroid(int *labels, const float3 *points, const Centroids centroids) {
  const float3 p = points[threadIdx.x];
  float least = 3e38f;
  for (int k = 0; k < centroids.count; ++k) {
    const float3 &c = centroids.at[k];
    if (const float distance = squaredLength(p.x - c.x, p.y - c.y, p.z - c.z); distance < least)
      least = distance, labels[threadIdx.x] = k;
  }
}
