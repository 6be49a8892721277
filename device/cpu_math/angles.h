// The circular functions and their inverses.
#pragma once

#include "polynomials.h"

namespace math {

template <class T> constexpr Pair<T> halfPi = split<T>(1.5707963267948966, 6.123233995736766e-17);
/// Below this size `angleOf` is precise enough.
template <class T> constexpr T largeAngle = isSingle<T> ? 0x1p20 : 0x1p22;

/// A number of quarter turns, in the low bits of `quarters`, and at most an eighth of a turn either way.
/// Unless it `hasLow`, the low part of that rest is ignored.
template <class T, bool hasLow = true> struct Angle {
  Bits<T> quarters;
  Pair<T> rest;

  MATH_INLINE T square() const { return rest.high * rest.high; }
  MATH_INLINE Pair<T> restSine() const {
    if (!hasLow) return {rest.high, rest.high * square() * sinTail(square())};
    return {rest.high, mulAdd(rest.high * square(), sinTail(square()), mulAdd(square(), -rest.low / 2, rest.low))};
  }
  MATH_INLINE Pair<T> restCosine() const {
    if (!hasLow) return {1, square() * mulAdd(square(), cosTail(square()), -0.5)};
    const Pair<T> most = orderedSum(T(1), square() / -2);
    return {most.high, mulAdd(square() * square(), cosTail(square()), mulAdd(-rest.high, rest.low, most.low))};
  }

  /// Of this angle and `more` quarter turns.
  MATH_INLINE T sine(unsigned more = 0) const {
    const Pair<T> even = restSine(), odd = restCosine();
    const Bits<T> all = quarters + more;
    return flipSign(choose((all & 1) != 0, odd.high + odd.low, even.high + even.low), all << (8 * sizeof(T) - 2));
  }

  MATH_INLINE T tangent() const {
    const bool isOdd = (quarters & 1) != 0;
    const Pair<T> a = restSine(), b = restCosine();
    const Pair<T> above = orderedSum(choose(isOdd, -b.high, a.high), choose(isOdd, -b.low, a.low));
    const Pair<T> below = orderedSum(choose(isOdd, a.high, b.high), choose(isOdd, a.low, b.low));
    return isSingle<T> ? above.high / below.high : quotient(above, below);
  }
};

/// Pi / 2 is taken in pieces, so short that their products with the number of quarter turns are exact.
MATH_INLINE Angle<double> angleOf(double x) {
  const double shifted = mulAdd(x, 1 / halfPi<double>.high, shifter<double>), k = shifter<double> - shifted;
  const double exact = mulAdd(k, 0x1.10b46p-30, mulAdd(k, 0x1.921fb54p+0, x));
  const Pair<double> most = exactSum(exact, k * 0x1.1a62633p-54);
  return {bitsOf(shifted), orderedSum(most.high, mulAdd(k, 0x1.45c06e0e68948p-86, most.low))};
}

MATH_INLINE Angle<float, false> angleOf(float x) {
  constexpr Pair<double> quarter = split<double, 32>(halfPi<double>.high, halfPi<double>.low);
  const double shifted = mulAdd<double>(x, 1 / halfPi<double>.high, shifter<double>), k = shifter<double> - shifted;
  return {static_cast<unsigned>(bitsOf(shifted)), {float(mulAdd(k, quarter.low, mulAdd(k, quarter.high, x))), 0}};
}

/// `x` is not negative.
template <class T> MATH_INLINE Angle<T> angleOfHalfTurns(T x) {
  constexpr T even = twoTo<T, fractionBits<T> + 1>;
  const T inTurn = x - choose(x < even, x + even - even, x), shifted = mulAdd(inTurn, 2, shifter<T>);
  return {bitsOf(shifted), product(mulAdd(inTurn, 2, shifter<T> - shifted), halfPi<T>)};
}

// Adding zero makes an exact zero positive.

template <class T> MATH_INLINE T sinpi(T x) {
  const T usual = flipSign(angleOfHalfTurns(abs(x)).sine() + 0, bitsOf(x));
  // The parts of so small a product would be denormal.
  return choose(abs(x) < leastNormal<T> * T(0x1p30), x * (2 * halfPi<T>.high), usual);
}

template <class T> MATH_INLINE T cospi(T x) { return angleOfHalfTurns(abs(x)).sine(1) + 0; }

/// So many quarter turns, plus a smaller angle.
template <class T> MATH_INLINE T turned(T quarters, T large, T small) {
  return mulAdd(quarters, halfPi<T>.high, large) + mulAdd(quarters, halfPi<T>.low, small);
}

template <class T> MATH_INLINE T atan2(T y, T x) {
  const bool isSteep = abs(y) > abs(x);
  const T above = choose(isSteep, abs(x), abs(y)), below = choose(isSteep, abs(y), abs(x));
  const T slope = choose(above == below, choose(above == 0, T(0), 1), above / below);
  const T r = choose(isSteep != hasSign(x), -slope, slope), square = slope * slope;
  const T quarters = choose(isSteep, T(1), choose(hasSign(x), T(2), 0));
  return withSignOf(turned(quarters, r, r * square * atanTail(square)), y);
}

/// asin(x) is r + tail if x is at most 1/2 in size. Otherwise that is acos(|x|).
template <class T> MATH_INLINE Pair<T> arcOf(T x) {
  const bool isNear = abs(x) <= T(0.5);
  const T square = choose(isNear, x * x, mulAdd(abs(x), -0.5, 0.5)), r = choose(isNear, abs(x), 2 * sqrt(square));
  return {r, r * square * asinTail(square)};
}

template <class T> MATH_INLINE T asin(T x) {
  const auto [r, tail] = arcOf(x);
  return withSignOf(choose(abs(x) <= T(0.5), r + tail, turned(T(1), -r, -tail)), x);
}

template <class T> MATH_INLINE T acos(T x) {
  const auto [r, tail] = arcOf(x);
  const bool isNear = abs(x) <= T(0.5);
  const Bits<T> flip = bitsOf(choose(isNear, -x, x));
  return turned(choose(isNear, T(1), choose(x < 0, T(2), 0)), flipSign(r, flip), flipSign(tail, flip));
}

} // namespace math
