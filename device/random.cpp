// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). The key is the launch's seed; the counter is the number of
// blocks of four words that the thread has drawn, then the thread's rank in the grid.
//
// The logarithm and sine are series in IEEE operations, since math libraries differ in the last bit and a stream must
// be the same on every device.
#include "library.h"

using namespace gridkiln::device;

namespace {

struct Words {
  uint32_t a, b, c, d;
};

/// Words leave from the front and the rest move up: with no index, the stream can live in registers.
struct Stream {
  uint64_t blocksDrawn;
  Words words;
  uint32_t wordsLeft;
  uint32_t launches;
};
static_assert(sizeof(Stream) == 32);

[[gnu::always_inline]] inline Words philox(Words words, uint64_t key) {
  uint32_t low = key, high = key >> 32;
#pragma unroll
  for (int round = 0; round < 10; ++round, low += 0x9E3779B9, high += 0xBB67AE85) {
    const uint64_t first = uint64_t{0xD2511F53} * words.a, second = uint64_t{0xCD9E8D57} * words.c;
    words = {uint32_t(second >> 32) ^ words.b ^ low, uint32_t(second), uint32_t(first >> 32) ^ words.d ^ high,
             uint32_t(first)};
  }
  return words;
}

[[gnu::always_inline]] inline Stream &ownStream() { return *static_cast<Stream *>(__gridkiln_random_stream()); }

[[gnu::always_inline]] inline Words ownWords(uint64_t number) {
  const uint32_t blockThreads = gridkiln_block_size(0) * gridkiln_block_size(1) * gridkiln_block_size(2);
  const uint64_t rank = blockRank() * blockThreads + threadRank();
  return philox({uint32_t(number), uint32_t(number >> 32), uint32_t(rank), uint32_t(rank >> 32)}, __gridkiln_seed());
}

/// The next `count` words, first in the result. They come from one block; what is too little for that is dropped.
[[gnu::always_inline]] inline Words draw(uint32_t count) {
  Stream &stream = ownStream();
  Words words = {stream.words.a, stream.words.b, stream.words.c, stream.words.d};
  uint32_t left = stream.wordsLeft;
  if (left < count || count == 4) {
    words = ownWords(stream.blocksDrawn++);
    left = 4;
  }
  stream.wordsLeft = left - count;
  stream.words.a = count == 1 ? words.b : words.c;
  stream.words.b = count == 1 ? words.c : words.d;
  stream.words.c = words.d;
  return words;
}

[[gnu::always_inline]] inline uint64_t join(uint32_t low, uint32_t high) { return uint64_t{high} << 32 | low; }

/// The top bits that the type holds, as a number from 0 to below 1.
[[gnu::always_inline]] inline float unit(uint32_t bits) { return float(bits >> 8) * 0x1p-24F; }
[[gnu::always_inline]] inline double unit(uint64_t bits) { return double(bits >> 11) * 0x1p-53; }

/// `(bits + 1/2) / 2^width`, rounded: never 0, and finest near it, where the tails of the distributions come from.
[[gnu::always_inline]] inline float positive(uint32_t bits) { return __builtin_fmaf(float(bits), 0x1p-32F, 0x1p-33F); }
[[gnu::always_inline]] inline double positive(uint64_t bits) { return __builtin_fma(double(bits), 0x1p-64, 0x1p-65); }

/// Minus the logarithm of a normal number that is at most 1.
template <typename Real, typename Bits> [[gnu::always_inline]] Real negatedLog(Real value) {
  constexpr int fractionBits = sizeof(Real) == 4 ? 23 : 52, terms = sizeof(Real) == 4 ? 5 : 11;
  // value = m / 2^halvings, with m between the roots of 1/2 and 2. Then log m = 2 atanh s.
  const auto bits = __builtin_bit_cast(Bits, value);
  const Bits halvings = (__builtin_bit_cast(Bits, Real(1.4142135623730951)) - bits) >> fractionBits;
  const auto m = __builtin_bit_cast(Real, Bits(bits + (halvings << fractionBits)));
  const Real s = (1 - m) / (1 + m);
  Real sum = Real(2) / (2 * terms - 1);
#pragma unroll
  for (int term = terms - 2; term >= 0; --term) sum = __builtin_elementwise_fma(sum, s * s, Real(2) / (2 * term + 1));
  return __builtin_elementwise_fma(Real(uint32_t(halvings)), Real(0.6931471805599453), s * sum);
}

/// Of an angle within a quarter turn of 0.
template <typename Real> [[gnu::always_inline]] Real sine(Real angle) {
  constexpr int terms = sizeof(Real) == 4 ? 7 : 11;
  double coefficients[terms] = {1};
#pragma unroll
  for (int term = 1; term < terms; ++term) coefficients[term] = -coefficients[term - 1] / (2 * term * (2 * term + 1));
  Real sum = coefficients[terms - 1];
#pragma unroll
  for (int term = terms - 2; term >= 0; --term)
    sum = __builtin_elementwise_fma(sum, angle * angle, Real(coefficients[term]));
  return angle * sum;
}

template <typename Bits> [[gnu::always_inline]] auto exponential(Bits bits) {
  return negatedLog<decltype(positive(bits)), Bits>(positive(bits));
}

/// Box and Muller's transform. Half a turn has the same sines as a whole one.
template <typename Bits> [[gnu::always_inline]] auto normal(Bits radius, Bits turn) {
  using Real = decltype(unit(turn));
  constexpr Real middle = Real(0.5) - (sizeof(Real) == 4 ? Real(0x1p-25) : Real(0x1p-54));
  return __builtin_elementwise_sqrt(2 * exponential(radius)) * sine(Real(3.141592653589793) * (unit(turn) - middle));
}

} // namespace

GRIDKILN_INLINE uint32_t gridkiln_random_u32() { return draw(1).a; }

GRIDKILN_INLINE uint64_t gridkiln_random_u64() {
  const Words words = draw(2);
  return join(words.a, words.b);
}

GRIDKILN_INLINE float gridkiln_random_uniform_f32() { return unit(gridkiln_random_u32()); }
GRIDKILN_INLINE double gridkiln_random_uniform_f64() { return unit(gridkiln_random_u64()); }
GRIDKILN_INLINE float gridkiln_random_exponential_f32() { return exponential(gridkiln_random_u32()); }
GRIDKILN_INLINE double gridkiln_random_exponential_f64() { return exponential(gridkiln_random_u64()); }

GRIDKILN_INLINE float gridkiln_random_normal_f32() {
  const Words words = draw(2);
  return normal(words.a, words.b);
}

GRIDKILN_INLINE double gridkiln_random_normal_f64() {
  const Words words = draw(4);
  return normal(join(words.a, words.b), join(words.c, words.d));
}

GRIDKILN_INLINE void gridkiln_philox(uint32_t *words, uint64_t key) {
  const Words result = philox({words[0], words[1], words[2], words[3]}, key);
  words[0] = result.a;
  words[1] = result.b;
  words[2] = result.c;
  words[3] = result.d;
}

/// Writes a child's state behind its arguments. Its seed comes from the far end of this thread's stream.
GRIDKILN_INLINE void __gridkiln_pass_state(char *buffer, int32_t argumentBytes) {
  if (!buffer || argumentBytes < 0) return;
  const Words words = ownWords(~uint64_t{ownStream().launches++});
  auto &state = *reinterpret_cast<gridkiln_state *>(buffer + (argumentBytes + 7U) / 8 * 8);
  state.mailbox = __gridkiln_mailbox();
  state.seed = join(words.a, words.b);
}
