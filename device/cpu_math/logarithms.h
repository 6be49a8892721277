// Logarithms, and the powers and roots that are made of them.
#pragma once

#include "exponentials.h"

namespace math {

/// 2^exponent (1 + fraction), with 1 + fraction between the roots of 1/2 and 2.
template <class T> struct Parts {
  T exponent, fraction;
};

/// `x` is positive and finite.
template <class T> MATH_INLINE Parts<T> partsOf(T x) {
  constexpr T whole = twoTo<T, fractionBits<T>>;
  constexpr Bits<T> lowest = bitsOf(T(0.7071067811865476)), fractionMask = bitsOf(leastNormal<T>) - 1;
  const bool isTiny = x < leastNormal<T>;
  const Bits<T> bits = bitsOf(choose(isTiny, x * whole, x)) + (bitsOf(T(1)) - lowest);
  const T offset = choose(isTiny, whole + (bias<T> + fractionBits<T>), whole + bias<T>);
  return {fromBits<T>(bits >> fractionBits<T> | bitsOf(whole)) - offset,
          fromBits<T>((bits & fractionMask) + lowest) - 1};
}

/// ln(1 + f) - f, for a fraction of `Parts`.
MATH_INLINE float logExcess(float f) { return f * f * logTail(f); }

MATH_INLINE double logExcess(double f) {
  const double s = f / (2 + f), square = s * s, halfSquare = 0.5 * f * f;
  return mulAdd(s, mulAdd(square, mulAdd(square, atanhTail(square), 2.0 / 3), halfSquare), -halfSquare);
}

/// The logarithm of `x`, given what it would be if `x` were positive and finite.
template <class T> MATH_INLINE T logarithmOrLimit(T x, T usual) {
  return choose(x > 0, choose(x < infinity<T>, usual, x), choose(x == 0, -infinity<T>, notANumber<T>));
}

/// Adds a small `extra` before rounding.
template <class T> MATH_INLINE T log(Parts<T> x, Same<T> extra = -0.0) {
  const Pair<T> most = orderedSum(x.exponent * ln2<T>.high, x.fraction);
  return most.high + (logExcess(x.fraction) + (most.low + mulAdd(x.exponent, ln2<T>.low, extra)));
}

template <class T> MATH_INLINE T log(T x) { return logarithmOrLimit(x, log(partsOf(x))); }

/// In the base in which 2 and e have these logarithms.
template <class T> MATH_INLINE T logInBase(T x, Pair<T> ofTwo, Pair<T> ofE) {
  const auto [exponent, fraction] = partsOf(x);
  const Pair<T> linear = product(fraction, ofE), most = orderedSum(exponent * ofTwo.high, linear.high);
  const T rest = mulAdd(logExcess(fraction), ofE.high, mulAdd(exponent, ofTwo.low, most.low + linear.low));
  return logarithmOrLimit(x, most.high + rest);
}

template <class T> MATH_INLINE T log2(T x) {
  return logInBase<T>(x, {1, 0}, split<T>(log2OfE, 2.0355273740931033e-17));
}

template <class T> MATH_INLINE T log10(T x) {
  return logInBase(x, split<T, isSingle<T> ? 15 : 41>(0.3010299956639812, -2.8037281277851704e-18),
                   split<T>(0.4342944819032518, 1.098319650216765e-17));
}

template <class T> MATH_INLINE T log1p(T x) {
  const Pair<T> sum = exactSum(x, 1);
  const Parts<T> parts = partsOf(sum.high);
  const bool isSmall = parts.exponent == 0;
  const T usual =
      log<T>(Parts<T>{parts.exponent, choose(isSmall, x, parts.fraction)}, choose(isSmall, T(0), sum.low / sum.high));
  return withSignOf(logarithmOrLimit(sum.high, usual), x);
}

/// Right to about 64 bits. ln(1 + f) is 2 atanh(s), for s = f / (2 + f).
MATH_INLINE Pair<double> preciseLog(double x) {
  const auto [exponent, f] = partsOf(x);
  const double inverse = 1 / (2 + f), fHigh = truncated<26>(f);
  const double high = truncated<17>(f * inverse); // Its cube is exact.
  const double low = mulAdd(-high, f - fHigh, mulAdd(-high, fHigh, f - 2 * high)) * inverse;
  const double s = high + low, square = s * s;
  const Pair<double> cubic = product(high * high * high, {2.0 / 3, 3.700743415417188e-17});
  const Pair<double> first = orderedSum(exponent * ln2<double>.high, 2 * high),
                     most = orderedSum(first.high, cubic.high);
  const double ofLow = low * mulAdd(mulAdd(high, s + high, square), 2.0 / 3, 2);
  const double rest = mulAdd(exponent, ln2<double>.low, first.low + most.low + cubic.low) + ofLow;
  return orderedSum(most.high, mulAdd(square * square * s, atanhTail(square), rest));
}

/// `x` is positive and finite. `y.high` is the exponent; single precision needs no more.
MATH_INLINE float positivePower(float x, Pair<double> y) {
  const auto [exponent, fraction] = partsOf(x);
  return static_cast<float>(roughExp2(y.high * mulAdd<double>(fraction, roughLog2Slope(fraction), exponent)));
}

MATH_INLINE double positivePower(double x, Pair<double> y) {
  const Pair<double> logarithm = preciseLog(x), power = product(y.high, logarithm);
  return exp(Pair<double>{power.high, mulAdd(y.low, logarithm.high, power.low)});
}

template <class T> MATH_INLINE T pow(T x, T y) {
  const T size = abs(x), half = abs(y) / 2;
  const bool isWhole = nearestInteger(abs(y)) == abs(y), isOdd = isWhole && nearestInteger(half) != half;
  // Any larger exponent gives the same result.
  T result = positivePower(size, {within(y, 0x1p64), 0});
  result = choose(x < 0 && !isWhole, notANumber<T>, result);
  result = choose(size == 0 || size == infinity<T>, choose((size == 0) == (y < 0), infinity<T>, 0), result);
  result = choose(__builtin_isunordered(x, y), notANumber<T>, result);
  return choose(x == 1 || y == 0, T(1), choose(isOdd, withSignOf(result, x), result));
}

/// `sign` is that of the exponent.
template <int sign, class T> MATH_INLINE T cubeRoot(T x) {
  const T root = withSignOf(positivePower(abs(x), {sign / 3.0, sign * 1.850371707708594e-17}), x);
  return choose(abs(x) > 0 && abs(x) < infinity<T>, root, sign > 0 ? x : 1 / x);
}

/// A guess from the bits and two corrections take half the time of a root and a division.
MATH_INLINE float rsqrt(float x) {
  const bool isTiny = x < leastNormal<float>;
  const float scaled = choose(isTiny, x * 0x1p24f, x);
  float y = fromBits<float>(0x5f376000 - (bitsOf(scaled) >> 1));
  float error = mulAdd(-scaled * y, y, 1);
  y = mulAdd(y * error, polynomial(error, 0.5f, 0.376f, 0.3135f), y);
  error = mulAdd(-scaled * y, y, 1);
  y = mulAdd(0.5f * y, error, y);
  const bool isEnd = x == 0 || x == infinity<float>;
  y = choose(isEnd, fromBits<float>(bitsOf(x) ^ bitsOf(infinity<float>)), choose(isTiny, y * 0x1p12f, y));
  return choose(x < 0, notANumber<float>, y);
}

MATH_INLINE double rsqrt(double x) { return 1 / sqrt(x); }

template <class T> MATH_INLINE T hypot(T x, T y) {
  constexpr T large = twoTo<T, bias<T> / 2 - 4>, up = twoTo<T, bias<T> * 3 / 4>;
  const T size = abs(x) + abs(y);
  const T scale = choose(size > large, 1 / up, choose(size < 1 / large, up, 1));
  const T back = choose(size > large, up, choose(size < 1 / large, 1 / up, 1));
  const T a = x * scale, b = y * scale;
  return choose(abs(x) == infinity<T> || abs(y) == infinity<T>, infinity<T>, sqrt(mulAdd(a, a, b * b)) * back);
}

// In double precision the plain formulas are good enough for a result in single precision.

MATH_INLINE float asinh(float x) {
  const double size = abs(x), square = size * size;
  return choose(abs(x) == infinity<float>, x, withSignOf(float(log1p(size + square / (1 + sqrt(1 + square)))), x));
}

MATH_INLINE float acosh(float x) {
  const double over = double{x} - 1;
  return choose(x < 1, notANumber<float>, float(log1p(over + sqrt(over * (over + 2)))));
}

MATH_INLINE float atanh(float x) {
  const double size = abs(x);
  return withSignOf(float(0.5 * log1p(2 * size / (1 - size))), x);
}

} // namespace math
