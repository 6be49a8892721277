// Reductions, scans, sorts and histograms.
#include <cstdint>
#include <limits>

constexpr unsigned allLanes = 0xffffffff;

// The classic tree, whose last steps are within one warp.
template <class T, unsigned Threads> __global__ void reduce(T *total, const T *in, size_t n) {
  __shared__ T partial[Threads];
  const unsigned t = threadIdx.x;
  T sum = 0;
  for (size_t i = blockIdx.x * Threads + t; i < n; i += gridDim.x * Threads) sum += in[i];
  partial[t] = sum;
  for (unsigned half = Threads / 2; half >= 32; half /= 2) {
    __syncthreads();
    if (t < half) partial[t] = sum += partial[t + half];
  }
  if (t >= 32) return;
  for (int distance = 16; distance; distance >>= 1) sum += __shfl_down_sync(allLanes, sum, distance);
  if (t == 0) atomicAdd(total, sum);
}
template __global__ void reduce<double, 128>(double *, const double *, size_t);

struct Best {
  float value;
  int index;

  __device__ bool operator<(const Best &o) const { return value < o.value || (value == o.value && index > o.index); }
};

__device__ Best bestOfWarp(Best best) {
  for (int mask = 1; mask < 32; mask *= 2) {
    const Best other = {__shfl_xor_sync(allLanes, best.value, mask), __shfl_xor_sync(allLanes, best.index, mask)};
    if (best < other) best = other;
  }
  return best;
}

__device__ unsigned blocksDone;

// The last block to finish combines what the others found.
__global__ void argmax(int *result, volatile Best *partial, const float *in, int n) {
  Best best = {-std::numeric_limits<float>::infinity(), -1};
  for (int i = blockIdx.x * 32 + threadIdx.x; i < n; i += 32 * gridDim.x)
    if (best < Best{in[i], i}) best = {in[i], i};
  best = bestOfWarp(best);
  bool isLast = false;
  if (threadIdx.x == 0) {
    partial[blockIdx.x].value = best.value;
    partial[blockIdx.x].index = best.index;
    __threadfence();
    isLast = atomicInc(&blocksDone, gridDim.x - 1) == gridDim.x - 1;
  }
  if (!__syncthreads_or(isLast)) return;
  if (threadIdx.x < gridDim.x) best = {partial[threadIdx.x].value, partial[threadIdx.x].index};
  best = bestOfWarp(best);
  if (threadIdx.x == 0) *result = best.index;
}

__global__ void blellochScan(int *data) {
  extern __shared__ int tree[];
  const int t = threadIdx.x, n = 2 * blockDim.x;
  tree[2 * t] = data[2 * t];
  tree[2 * t + 1] = data[2 * t + 1];
  int stride = 1;
  for (int active = n / 2; active > 0; active /= 2, stride *= 2) {
    __syncthreads();
    if (t < active) tree[stride * (2 * t + 2) - 1] += tree[stride * (2 * t + 1) - 1];
  }
  if (t == 0) tree[n - 1] = 0;
  for (int active = 1; active < n; active *= 2) {
    stride /= 2;
    __syncthreads();
    if (t < active) {
      int &left = tree[stride * (2 * t + 1) - 1], &right = tree[stride * (2 * t + 2) - 1];
      const int kept = left;
      left = right;
      right += kept;
    }
  }
  __syncthreads();
  data[2 * t] = tree[2 * t];
  data[2 * t + 1] = tree[2 * t + 1];
}

__device__ unsigned blockInclusiveSum(unsigned value, unsigned &total) {
  __shared__ unsigned warpSums[32];
  const unsigned lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  for (unsigned distance = 1; distance < 32; distance *= 2) {
    const unsigned before = __shfl_up_sync(allLanes, value, distance);
    if (lane >= distance) value += before;
  }
  __syncthreads();
  if (lane == 31) warpSums[warp] = value;
  __syncthreads();
  total = 0;
  for (unsigned w = 0; w < blockDim.x / 32; ++w) {
    total += warpSums[w];
    if (w < warp) value += warpSums[w];
  }
  return value;
}

enum class Status : unsigned { Pending, Aggregate, Prefix };

union TileState {
  struct {
    Status status;
    unsigned sum;
  };
  unsigned long long word;
};

// One pass, with decoupled look-back: a warp reads the states of 32 earlier tiles at a time.
__global__ void lookBackScan(unsigned *data, unsigned long long *states, unsigned *nextTile, unsigned n) {
  __shared__ int tile;
  __shared__ unsigned prefix;
  if (threadIdx.x == 0) tile = atomicAdd(nextTile, 1);
  __syncthreads();
  const unsigned i = tile * blockDim.x + threadIdx.x;
  unsigned total;
  const unsigned sum = blockInclusiveSum(i < n ? data[i] : 0, total);
  if (threadIdx.x < 32) {
    if (threadIdx.x == 0) atomicExch(states + tile, TileState{{Status::Aggregate, total}}.word);
    unsigned before = 0;
    for (int other = tile - 1 - threadIdx.x;; other -= 32) {
      TileState state = {{Status::Prefix, 0}};
      do {
        if (other >= 0) state.word = ((volatile unsigned long long *)states)[other];
      } while (__any_sync(allLanes, state.status == Status::Pending));
      const unsigned complete = __ballot_sync(allLanes, state.status == Status::Prefix);
      unsigned part = !complete || int(threadIdx.x) < __ffs(complete) ? state.sum : 0;
      for (int mask = 16; mask; mask /= 2) part += __shfl_xor_sync(allLanes, part, mask);
      before += part;
      if (complete) break;
    }
    if (threadIdx.x == 0) {
      atomicExch(states + tile, TileState{{Status::Prefix, before + total}}.word);
      prefix = before;
    }
  }
  __syncthreads();
  if (i < n) data[i] = prefix + sum;
}

// One atomic for each warp.
__global__ void keepMultiples(int *out, int *count, const int *in, int n, int of) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x, lane = i % 32;
  const bool keep = i < n && in[i] % of == 0;
  const unsigned keeping = __ballot_sync(allLanes, keep);
  if (!keep) return;
  const int leader = __ffs(keeping) - 1;
  int start;
  if (lane == leader) start = atomicAdd(count, __popc(keeping));
  unsigned lowerLanes;
  asm("mov.u32 %0, %%lanemask_lt;" : "=r"(lowerLanes));
  out[__shfl_sync(keeping, start, leader) + __popc(keeping & lowerLanes)] = in[i];
}

struct Descending {
  template <class T> __device__ bool operator()(T a, T b) const { return a > b; }
};

template <class Key, class Order> __global__ void bitonicSort(Key *keys, Order order) {
  extern __shared__ __align__(16) unsigned char storage[];
  Key *const shared = reinterpret_cast<Key *>(storage);
  const unsigned t = threadIdx.x;
  shared[t] = keys[t];
  for (unsigned size = 2; size <= blockDim.x; size <<= 1)
    for (unsigned stride = size >> 1; stride > 0; stride >>= 1) {
      __syncthreads();
      const unsigned partner = t ^ stride;
      if (partner > t && order(shared[partner], shared[t]) == !(t & size)) {
        const Key kept = shared[t];
        shared[t] = shared[partner];
        shared[partner] = kept;
      }
    }
  __syncthreads();
  keys[t] = shared[t];
}
template __global__ void bitonicSort(long long *, Descending);

// Stable, a bit at a time, of floats by their ordered bits.
__global__ void radixSort(float *keys, std::uint16_t *values) {
  __shared__ struct {
    unsigned key;
    std::uint16_t value;
  } items[128];
  unsigned key = __float_as_uint(keys[threadIdx.x]);
  key ^= int(key) >> 31 | 0x80000000;
  items[threadIdx.x] = {key, values[threadIdx.x]};
  for (int bit = 0; bit < 32; ++bit) {
    const auto item = items[threadIdx.x];
    const unsigned isOne = item.key >> bit & 1;
    unsigned ones;
    const unsigned onesSoFar = blockInclusiveSum(isOne, ones);
    items[isOne ? blockDim.x - ones + onesSoFar - 1 : threadIdx.x - onesSoFar] = item;
    __syncthreads();
  }
  key = items[threadIdx.x].key;
  keys[threadIdx.x] = __uint_as_float(key ^ (((key >> 31) - 1) | 0x80000000));
  values[threadIdx.x] = items[threadIdx.x].value;
}

// Each thread finds where its diagonal crosses the merge path, and merges from there.
__global__ void mergePath(int *out, const int *a, int na, const int *b, int nb, int each) {
  const int diagonal = min(int(threadIdx.x) * each, na + nb);
  int low = max(0, diagonal - nb), high = min(diagonal, na);
  while (low < high) {
    const int middle = (low + high) / 2;
    if (a[middle] <= b[diagonal - 1 - middle])
      low = middle + 1;
    else
      high = middle;
  }
  for (int i = low, j = diagonal - low; i + j < min(diagonal + each, na + nb);) {
    int &next = out[i + j];
    next = j == nb || (i < na && a[i] <= b[j]) ? a[i++] : b[j++];
  }
}

__global__ void histogram(unsigned long long *bins, const uint4 *bytes, int vectors) {
  __shared__ unsigned local[256];
  for (int bin = threadIdx.x; bin < 256; bin += blockDim.x) local[bin] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < vectors; i += blockDim.x * gridDim.x) {
    const uint4 vector = bytes[i];
    for (int k = 0; k < 16; ++k) atomicAdd(&local[reinterpret_cast<const unsigned char *>(&vector)[k]], 1);
  }
  __syncthreads();
  for (int bin = threadIdx.x; bin < 256; bin += blockDim.x)
    if (local[bin]) atomicAdd(bins + bin, local[bin]);
}

__device__ void atomicMaxFloat(float *address, float value) {
  int seen = __float_as_int(*address), expected;
  do {
    expected = seen;
    seen = atomicCAS((int *)address, expected, __float_as_int(fmaxf(value, __int_as_float(expected))));
  } while (seen != expected);
}

// Lanes with the same key count themselves once.
__global__ void groupBy(int *counts, float *highest, const int *keys, const float *values) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const unsigned peers = __match_any_sync(allLanes, keys[i]);
  if (i % 32 == 31 - __clz(peers)) atomicAdd(&counts[keys[i]], __popc(peers));
  atomicMaxFloat(&highest[keys[i]], values[i]);
}
