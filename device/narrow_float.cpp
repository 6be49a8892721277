// Conversions of `half` and `bfloat`, for a device that has neither type. Each rounds to nearest, with ties to even.
#include "library.h"

namespace {

[[gnu::always_inline]] inline uint32_t bitsOf(float x) { return __builtin_bit_cast(uint32_t, x); }
[[gnu::always_inline]] inline float fromBits(uint32_t bits) { return __builtin_bit_cast(float, bits); }

constexpr uint32_t infinity = 0x7f800000, signBit = 0x80000000;
/// From a half's exponent bias to a float's.
constexpr uint32_t rebias = (127 - 15) << 23;

[[gnu::always_inline]] inline uint32_t shiftRounding(uint32_t bits, unsigned count) {
  return (bits + (1U << (count - 1)) - 1 + (bits >> count & 1)) >> count;
}

/// Of the two floats around an inexact value, the one whose last bit is set. Rounding that again to a narrower type
/// gives what rounding once would.
[[gnu::always_inline]] inline float roundToOdd(float nearest, bool isInexact, bool isAboveInSize) {
  return isInexact ? fromBits((bitsOf(nearest) - isAboveInSize) | 1) : nearest;
}

} // namespace

GRIDKILN_INLINE float __gridkiln_half_to_float(uint32_t half) {
  const uint32_t size = half & 0x7fff;
  const uint32_t bits = size < 0x400    ? bitsOf(float(size) * 0x1p-24F)
                        : size < 0x7c00 ? (size << 13) + rebias
                                        : size << 13 | infinity;
  return fromBits(bits | (half << 16 & signBit));
}

GRIDKILN_INLINE uint32_t __gridkiln_float_to_half(float x) {
  const uint32_t size = bitsOf(x) & ~signBit;
  // The last bit of one half is worth as much as that of a subnormal result.
  const uint32_t half = size > infinity            ? 0x7e00
                        : size >= bitsOf(0x1p16F)  ? 0x7c00
                        : size >= bitsOf(0x1p-14F) ? shiftRounding(size - rebias, 13)
                                                   : bitsOf(fromBits(size) + 0.5F) - bitsOf(0.5F);
  return half | (bitsOf(x) & signBit) >> 16;
}

GRIDKILN_INLINE uint32_t __gridkiln_float_to_bfloat(float x) {
  return (bitsOf(x) & ~signBit) > infinity ? bitsOf(x) >> 16 | 0x40 : shiftRounding(bitsOf(x), 16);
}

GRIDKILN_INLINE float __gridkiln_double_to_odd(double x) {
  const auto nearest = float(x);
  return roundToOdd(nearest, __builtin_islessgreater(x, double(nearest)),
                    __builtin_fabs(double(nearest)) > __builtin_fabs(x));
}

/// Of narrow values, whose product a float holds exactly unless it is out of range.
GRIDKILN_INLINE float __gridkiln_fma_to_odd(float x, float y, float z) {
  const float product = x * y, sum = __builtin_fmaf(x, y, z);
  const float share = sum - product;
  const float error = (product - (sum - share)) + (z - share);
  return roundToOdd(sum, __builtin_islessgreater(error, 0.0F) && sum != 0, (error < 0) != (sum < 0));
}
