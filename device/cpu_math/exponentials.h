// e^x is 2^k e^r, for the integer k that leaves r smallest.
#pragma once

#include "polynomials.h"

namespace math {

/// Its high part has so few bits that the product with an exponent is exact.
template <class T> constexpr Pair<T> ln2 = split<T, isSingle<T> ? 15 : 41>(0.6931471805599453, 2.3190468138462996e-17);
constexpr double log2OfE = 1.4426950408889634;
/// Far enough out that the result is zero or infinite.
template <class T> constexpr T expLimit = isSingle<T> ? 160 : 1400;

/// An integer up to twice the range of exponents, kept so that its low bits are the sum of two biased exponents.
template <class T> struct Exponent {
  static constexpr T offset = shifter<T> + 2 * bias<T>;
  T shifted;

  MATH_INLINE T value() const { return shifted - offset; }
  /// In two steps, so that only the last can overflow or make a denormal.
  MATH_INLINE T scale(T x, unsigned less = 0) const {
    const Bits<T> both = bitsOf(shifted) - less, first = both >> 1;
    return x * fromBits<T>(first << fractionBits<T>) * fromBits<T>((both - first) << fractionBits<T>);
  }
};

/// 2^exponent (1 + large + small).
template <class T> struct Power {
  Exponent<T> exponent;
  T large, small;

  MATH_INLINE T value(unsigned halvings = 0) const { return exponent.scale(1 + (large + small), halvings); }
};

/// A `low` of -0 costs nothing.
template <class T> MATH_INLINE Power<T> powerOfE(T high, Same<T> low = -0.0) {
  const Exponent<T> k = {mulAdd(high, log2OfE, Exponent<T>::offset)};
  const T rHigh = mulAdd(k.value(), -ln2<T>.high, high), rLow = mulAdd(k.value(), -ln2<T>.low, low), r = rHigh + rLow;
  return {k, rHigh, mulAdd(r * r, expTail(r), rLow)};
}

template <class T> MATH_INLINE T exp(T x) { return powerOfE(within(x, expLimit<T>)).value(); }

template <class T> MATH_INLINE T exp(Pair<T> x) {
  return powerOfE(within(x.high, expLimit<T>), choose(abs(x.high) < expLimit<T>, x.low, 0)).value();
}

template <class T> MATH_INLINE T exp2(T x) {
  x = within(x, 2 * bias<T> - 8);
  const Exponent<T> k = {x + Exponent<T>::offset};
  const T r = x - k.value();
  return k.scale(mulAdd(r, exp2Slope(r), 1));
}

/// For a result in single precision.
MATH_INLINE double roughExp2(double x) {
  constexpr double offset = shifter<double> + bias<double>;
  x = within(x, 200);
  const double k = x + offset, r = x - (k - offset);
  return mulAdd(r, roughExp2Slope(r), 1) * fromBits<double>(bitsOf(k) << fractionBits<double>);
}

template <class T> MATH_INLINE T exp10(T x) {
  constexpr Pair<T> ln10 = split<T>(2.302585092994046, -2.1707562233822494e-16);
  const Pair<T> power = product(within(x, expLimit<T> / 3), ln10);
  return powerOfE(power.high, power.low).value();
}

/// (e^x - 1) / 2, which is still finite where e^x has just overflowed.
template <class T> MATH_INLINE Pair<T> halfExpm1(T x) {
  const Power<T> power = powerOfE(atMost(atLeast(x, -40), isSingle<T> ? 89 : 710));
  const T scale = power.exponent.scale(1, 1);
  const Pair<T> whole = exactSum(scale, -0.5), most = orderedSum(whole.high, scale * power.large);
  return {most.high, mulAdd(scale, power.small, whole.low + most.low)};
}

template <class T> MATH_INLINE T expm1(T x) {
  const Pair<T> half = halfExpm1(x);
  return choose(abs(x) < twoTo<T, -60>, x, 2 * (half.high + half.low));
}

template <class T> MATH_INLINE T sinh(T x) {
  const T half = powerOfE(atMost(abs(x), expLimit<T>)).value(1), square = x * x;
  return withSignOf(choose(square < 1, mulAdd(x * square, sinhTail(square), x), half - T(0.25) / half), x);
}

template <class T> MATH_INLINE T cosh(T x) {
  const T half = powerOfE(atMost(abs(x), expLimit<T>)).value(1);
  return half + T(0.25) / half;
}

MATH_INLINE float tanh(float x) {
  const float square = x * x, far = 1 - 2 / (powerOfE(2 * atMost(abs(x), 10)).value() + 1);
  return withSignOf(choose(square < 0.4f, mulAdd(x * square, tanhTail(square), x), far), x);
}

MATH_INLINE double tanh(double x) {
  const Pair<double> parts = halfExpm1(2 * atMost(abs(x), 20));
  const Pair<double> above = orderedSum(parts.high, parts.low), below = exactSum(above.high, 1);
  return choose(abs(x) < 0x1p-60, x, withSignOf(quotient(above, {below.high, below.low + above.low}), x));
}

template <class T> MATH_INLINE T erf(T x) {
  const T square = x * x, far = 1 - exp2(log2Erfc(atMost(abs(x), 6) - 1));
  return withSignOf(choose(square < 1, mulAdd(x, erfExcess(square), x), far), x);
}

/// For a result in single precision.
MATH_INLINE double roughErfc(double x) {
  const double t = 2 / (atMost(abs(x), 10.5) + 2), tail = roughExp2(x * x * -log2OfE) * t * roughErfcFactor(t);
  return choose(x < 0, 2 - tail, tail);
}

} // namespace math
