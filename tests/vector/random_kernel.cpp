#include "random_kernel.h"

#include <random>
#include <vector>

namespace gridkiln {
namespace {

constexpr const char *opening = R"(
__device__ __noinline__ unsigned descend(unsigned x) { return x < 2 ? threadIdx.x + threadIdx.y : 3 * descend(x / 3) ^ x; }

extern "C" __global__ void kernel(const unsigned *in, unsigned *out, unsigned *counters, unsigned n) {
  __shared__ unsigned cells[1024], sums[4];
  const unsigned size = blockDim.x * blockDim.y * blockDim.z, total = size * gridDim.x;
  const unsigned rank = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  const unsigned id = blockIdx.x * size + rank, lane = rank % 32;
  unsigned v0 = in[id % 4096], v1 = id, v2 = n, v3 = threadIdx.x, u = n, own[8] = {1, 2, 3};
)";

/// In a pattern, `$` and a letter stand for: Expression, Uniform expression, Condition, Index, Variable, Number,
/// Statements, Divergent statements, statements in a Loop, the same with divergence (M), and the depth (#).
class Writer {
public:
  explicit Writer(std::uint32_t seed) : random(seed), hasBarriers(seed % 2), hasWarps(seed % 4 >= 2) {}

  std::string kernel() {
    std::string text = opening;
    if (hasBarriers)
      text += "cells[rank] = id; if (rank == 0) sums[0] = sums[1] = sums[2] = sums[3] = 0; __syncthreads();\n";
    for (int i = 0; i < 3; ++i) text += expand("$S", {});
    return text + "out[id] = v0 + 3 * v1 + 5 * v2 + 7 * v3 + 11 * u + own[n % 8];\n}\n";
  }

private:
  struct Context {
    int depth = 0, expressionDepth = 0;
    bool diverges = false, mayLeaveLoop = false;
  };
  using Patterns = std::vector<const char *>;

  std::string expand(std::string_view pattern, const Context &context) {
    std::string text;
    for (std::size_t i = 0; i < pattern.size(); ++i)
      text += pattern[i] == '$' ? fill(pattern[++i], context) : std::string(1, pattern[i]);
    return text;
  }

  std::string pick(const Patterns &patterns, const Context &context) {
    return expand(patterns[random() % patterns.size()], context);
  }

  std::string fill(char kind, Context context) {
    switch (kind) {
    case '#':
      return std::to_string(context.depth);
    case 'V':
      return "v" + std::to_string(random() % 4);
    case 'N':
      return pick({"1u", "2u", "3u", "4u", "5u", "7u", "8u", "15u", "16u", "17u", "31u", "32u", "48u", "64u"}, context);
    case 'U':
      return pick({"n", "blockIdx.x", "(n + blockIdx.x * $N)", "in[n + $N]", "blockDim.x", "$N"}, context);
    case 'I':
      return pick({"id", "threadIdx.x", "(threadIdx.x + $U)", "(threadIdx.x * $N + $N)", "(id / $N)",
                   "(threadIdx.x & $N)", "(threadIdx.x | $N)", "(threadIdx.x ^ $N)", "(threadIdx.x >> $N % 7)",
                   "(threadIdx.x % $N)", "(id % (n + 20))", "(id / (n + 20))", "min(threadIdx.x + $N, n + 30)",
                   "(1024 - threadIdx.x)", "(unsigned char)(id + 250)",
                   "(unsigned)(128 + (signed char)(threadIdx.x + $U))", "threadIdx.y", "($E % 1024)", "(u % 1024)"},
                  context);
    case 'C':
      return pick({"$E & 1", "$E % 3 == 0", "$E < $E", "$I < $N", "$I > $N", "(int)$I >= (int)$U", "$I == $N", "u & 2",
                   "($V & 4) && $U > 2"},
                  context);
    case 'E':
      if (++context.expressionDepth > 2) return pick({"$V", "$V", "$U", "id", "u", "threadIdx.x"}, context);
      return pick({"$V",
                   "$I",
                   "in[$I % 4096]",
                   "in[min($I, 4095u)]",
                   "in[(unsigned char)$I]",
                   "in[threadIdx.x + $N]",
                   "own[$E % 8]",
                   "own[u % 8]",
                   "($E + $E)",
                   "($E - $E)",
                   "($E * $E)",
                   "($E ^ $E)",
                   "($E >> $E % 32)",
                   "($E / ($E | 1))",
                   "($E % $N)",
                   "(unsigned)((long long)$I / ((long long)$U - 3 | 1))",
                   "(unsigned)((unsigned long long)$E % ($E % 99 + 1ull))",
                   "in[100 + ((int)threadIdx.x - (int)$N) % (int)(n * 7 + 1)]",
                   "in[(id - $N) % (n * 9 + 1)]",
                   "(unsigned)((int)$E / (int)(2 * $U - 9))",
                   "(unsigned)((int)$E % (int)($E % 9 + 1))",
                   "(unsigned)(($E * 0x100000001ull) / ($E | 1) >> 7)",
                   "($C ? $E : $E)",
                   "(unsigned)(int)((float)(int)$E * 1.5f)",
                   "(unsigned)sqrt((double)$E)",
                   "(unsigned)__popc($E)",
                   "__umulhi($E, $E)",
                   "(unsigned)((const unsigned char *)in)[$I % 4096]",
                   "(unsigned)((const unsigned short *)in)[id + $N]",
                   "((const uint2 *)in)[id % 2048].y"},
                  context);
    default:
      context.diverges |= kind == 'D' || kind == 'M';
      // Lanes that left a loop early would miss its barriers.
      if (kind == 'L' || kind == 'M') context.mayLeaveLoop = kind == 'M';
      ++context.depth;
      std::string text;
      for (unsigned count = 1 + random() % 3; count != 0; --count) text += statement(context) + "\n";
      return text;
    }
  }

  std::string statement(const Context &context) {
    Patterns patterns = {
        "$V += $E;",
        "$V = $E;",
        "$V ^= $E;",
        "{ const unsigned *p = in + 3 * (int)($I % 1024); $V += p[1] * 3 + p[2] - p[0]; }",
        "{ const unsigned char *p = (const unsigned char *)in + 4 * (int)($I % 4096); $V += p[3] * 3 + p[1] - p[0]; }",
        "{ const unsigned char *p = (const unsigned char *)in + 4 * (int)id; $V += p[3] * 3 + p[1] - p[0] * p[2]; }",
        "{ const int k = (id + n) % 1024; $V += in[2 * k + 1] * 3 + in[2 * k]; }",
        "$V += (unsigned)(((const unsigned long long *)in)[$I % 2048] >> 20);",
        "$V += (unsigned)((float)($E % 99) * 1.1f + (float)($E % 99) * 0.7f - 3.3f);",
        "u = u * 3 + $U;",
        "own[$E % 8] += $E;",
        "own[u % 8] = $E;",
        "out[(1 + $U % 3) * total + id] += $E;",
        "out[4 * total + 4 * id + $E % 4] ^= $E;",
        "{ unsigned *p = out + 4 * total + 4 * id; p[2] = $V; p[0] = $V; p[3] = u; }",
        "((unsigned char *)(out + 8 * total))[id] += $E;",
        "((unsigned long long *)(out + 10 * total))[id] += $E;",
        "atomicAdd(counters + $I % 8, $E);",
        "atomicMax(counters + 8 + n % 8, $E);",
        "if ($E % 16 == 0) $V += descend($E % 99);",
        "if ($E % 16 == 3) return;",
        "{ const unsigned d = $E % 3; if (d) $V += 1000 / d; }",
        "if (threadIdx.x >= $N) $V += in[threadIdx.x - 1];"};
    const auto allow = [&](bool condition, const Patterns &more) {
      if (condition) patterns.insert(patterns.end(), more.begin(), more.end());
    };
    for (int weight = 0; weight < 2; ++weight) {
      allow(context.depth < 4 - weight,
            {"if ($C) {\n$D}", "for (int i$# = id; i$# < 1200 + n; i$# += total + 300) $V += in[i$#] * $E;",
             "for (int i$# = threadIdx.x + (int)n, e$# = $E % 4096; i$# < e$#; i$# += n + 90) $V += in[i$#];",
             "if ($C) {\n$D} else {\n$D}", "if ($U & 1) {\n$S} else {\n$S}",
             "switch ($E % 5) { case 0: $V++; case 1: $V ^= 9; break; case 3: u++; }",
             "for (unsigned i$# = 0, e$# = $E % 4; i$# < e$#; ++i$#) {\n$V += i$#; $M}",
             "for (unsigned i$# = threadIdx.x; i$# < n * 9; i$# += blockDim.x + 16) {\n$V += in[i$#]; $M}",
             "for (unsigned i$# = 0; i$# < n % 4; ++i$#) {\nu += i$#; $M}",
             "for (unsigned i$# = 0; i$# < n % 4; ++i$#) {\n$L}"});
      allow(context.mayLeaveLoop, {"if ($C) break;", "if ($C) continue;", "if ($U & 2) break;"});
      allow(hasBarriers && !context.diverges,
            {"__syncthreads(); cells[rank] = $E; __syncthreads(); $V += cells[$I % size];",
             "$V += __syncthreads_count($C);",
             "__syncthreads(); atomicAdd(sums + $I % 4, $E); __syncthreads(); $V ^= sums[n % 4];"});
      allow(hasWarps && !context.diverges,
            {"$V += __shfl_down_sync(~0u, $E, $N % 32);", "$V ^= __shfl_sync(~0u, $E, $E % 32);",
             "$V += __shfl_sync(~0u, $E, n, 8);", "$V += __ballot_sync(~0u, $C);",
             "$V += __match_any_sync(~0u, $E % 5);", "$V += __reduce_add_sync(0xffu << (lane & 24), $E);",
             "$V += __shfl_xor_sync(0xffffu << (lane & 16), $E, $N % 16);", "$V += __all_sync(~0u, $C);"});
    }
    allow(hasWarps,
          {"$V += __activemask();", "{ const unsigned e = $E; $V += __reduce_max_sync(__activemask(), e); }"});
    return pick(patterns, context);
  }

  std::mt19937 random;
  const bool hasBarriers, hasWarps;
};

} // namespace

std::string randomKernel(std::uint32_t seed) { return Writer(seed).kernel(); }

} // namespace gridkiln
