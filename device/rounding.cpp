// Arithmetic in a stated rounding mode, for devices that only round to nearest. Each operation takes the nearest
// result, finds the sign of its error exactly, and steps to the neighbour if the mode asks for that.
#include "support/rounding.h"

#include "library.h"

using namespace gridkiln;

namespace {

using Wide = unsigned __int128;

/// `digits` times two to the `exponent`.
struct Exact {
  bool isNegative;
  Wide digits;
  int exponent;
};

uint64_t bitsOf(double x) { return __builtin_bit_cast(uint64_t, x); }
bool isNegative(double x) { return bitsOf(x) >> 63; }

/// Of a finite number.
Exact exact(double x) {
  const int field = bitsOf(x) >> 52 & 0x7ff;
  const uint64_t fraction = bitsOf(x) & ((uint64_t{1} << 52) - 1);
  return {isNegative(x), field == 0 ? fraction : fraction | uint64_t{1} << 52, (field == 0 ? 1 : field) - 1075};
}

Exact product(double a, double b) {
  const Exact x = exact(a), y = exact(b);
  return {x.isNegative != y.isNegative, Wide{uint64_t(x.digits)} * uint64_t(y.digits), x.exponent + y.exponent};
}

Exact normalized(Exact x) {
  const uint64_t high = x.digits >> 64;
  const int shift = (high != 0 ? __builtin_clzll(high) : 64 + __builtin_clzll(uint64_t(x.digits))) - 2;
  // A sum that carried is one bit too long.
  return {x.isNegative, shift < 0 ? x.digits >> 1 | (x.digits & 1) : x.digits << shift, x.exponent - shift};
}

/// What falls off the end leaves its lowest bit set. That keeps the order against any `double`, which has far fewer
/// digits.
Exact sum(Exact a, Exact b) {
  if (a.digits == 0 || b.digits == 0) return a.digits == 0 ? b : a;
  const Exact x = normalized(a), y = normalized(b);
  const bool isLarger = x.exponent != y.exponent ? x.exponent > y.exponent : x.digits > y.digits;
  const Exact large = isLarger ? x : y, small = isLarger ? y : x;
  const int shift = large.exponent - small.exponent < 127 ? large.exponent - small.exponent : 127;
  const Wide rest = small.digits >> shift | Wide{small.digits >> shift << shift != small.digits};
  return {large.isNegative, large.isNegative == small.isNegative ? large.digits + rest : large.digits - rest,
          large.exponent};
}

/// The sign of `a - b`.
int compare(Exact a, Exact b) {
  if (a.digits != 0 && b.digits != 0 && a.isNegative != b.isNegative) return a.isNegative ? -1 : 1;
  const Exact difference = sum(a, {!b.isNegative, b.digits, b.exponent});
  return difference.digits == 0 ? 0 : difference.isNegative ? -1 : 1;
}

double nearestOf(Arithmetic operation, double a, double b, double c) {
  switch (operation) {
  case Arithmetic::Add:
    return a + b;
  case Arithmetic::Multiply:
    return a * b;
  case Arithmetic::Divide:
    return a / b;
  case Arithmetic::Root:
    return __builtin_elementwise_sqrt(a);
  case Arithmetic::Fma:
    return __builtin_elementwise_fma(a, b, c);
  case Arithmetic::FromSigned:
    return static_cast<double>(static_cast<int64_t>(bitsOf(a)));
  default:
    return static_cast<double>(bitsOf(a));
  }
}

/// The sign of the true result less `nearest`. All are finite.
[[gnu::always_inline]] inline int errorOf(Arithmetic operation, double nearest, double a, double b, double c) {
  if (operation == Arithmetic::Divide) return compare(exact(a), product(nearest, b)) * (isNegative(b) ? -1 : 1);
  if (operation == Arithmetic::Root) return compare(exact(a), product(nearest, nearest));
  const bool isBelowZero = operation == Arithmetic::FromSigned && isNegative(a);
  const Exact result = operation == Arithmetic::Add        ? sum(exact(a), exact(b))
                       : operation == Arithmetic::Multiply ? product(a, b)
                       : operation == Arithmetic::Fma ? sum(product(a, b), exact(c))
                                                      : Exact{isBelowZero, isBelowZero ? 0 - bitsOf(a) : bitsOf(a), 0};
  return compare(result, exact(nearest));
}

} // namespace

/// An operand that the operation lacks is 0, and an integer is given as its bits.
GRIDKILN_INLINE double __gridkiln_rounded(Arithmetic operation, Rounding rounding, double a, double b, double c) {
  const double nearest = nearestOf(operation, a, b, c);
  const bool isFinite =
      operation >= Arithmetic::FromSigned || (__builtin_isfinite(a) && __builtin_isfinite(b) && __builtin_isfinite(c));
  if (rounding == Rounding::Nearest || rounding == Rounding::NearestAway || !isFinite || __builtin_isnan(nearest) ||
      (operation == Arithmetic::Divide && b == 0))
    return nearest;
  const int inward = isNegative(nearest) ? 1 : -1;
  const int error = __builtin_isinf(nearest) ? inward : errorOf(operation, nearest, a, b, c);
  // Opposite values cancel to -0 when rounding down.
  if (error == 0 && nearest == 0 && rounding == Rounding::Down) {
    if (operation == Arithmetic::Add && isNegative(a) != isNegative(b)) return -0.0;
    if (operation == Arithmetic::Fma && (isNegative(a) != isNegative(b)) != isNegative(c)) return -0.0;
  }
  if (error != (rounding == Rounding::Zero ? inward : rounding == Rounding::Up ? 1 : -1)) return nearest;
  return __builtin_bit_cast(double, bitsOf(nearest) + (error == inward ? -1 : 1));
}

/// The bits of `x` in a narrower format, whose greatest finite number has the bits `largest`.
GRIDKILN_INLINE uint32_t __gridkiln_narrow(double x, Rounding rounding, int32_t exponentBits, int32_t fractionBits,
                                           uint32_t largest, int32_t saturate) {
  const uint32_t signBit = 1U << (exponentBits + fractionBits), sign = isNegative(x) ? signBit : 0;
  if (__builtin_isnan(x)) return signBit - 1;
  if (__builtin_isinf(x)) return sign | (saturate ? largest : largest + 1);

  const Exact value = exact(x);
  const auto digits = uint64_t(value.digits);
  const int steps = value.exponent + 52 - (2 - (1 << (exponentBits - 1))); // Above the lowest exponent.
  const int shift = __builtin_elementwise_min(52 - fractionBits - __builtin_elementwise_min(steps, 0), 63);
  uint64_t bits = (uint64_t(__builtin_elementwise_max(steps, 0)) << fractionBits) + (digits >> shift);
  const uint64_t rest = digits & ((uint64_t{1} << shift) - 1), half = uint64_t{1} << (shift - 1);
  const bool isNearest = rounding == Rounding::Nearest || rounding == Rounding::NearestAway;
  const bool isOutward = rounding == (sign ? Rounding::Down : Rounding::Up);
  bits += isNearest ? rest > half || (rest == half && (rounding == Rounding::NearestAway || bits % 2 != 0))
                    : isOutward && rest != 0;
  if (bits > largest) bits = saturate || !(isNearest || isOutward) ? largest : largest + 1;
  return sign | bits;
}
