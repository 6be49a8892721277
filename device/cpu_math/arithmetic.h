// What the math functions are made of. All of it holds whether or not the processor fuses a multiply and an add.
#pragma once

#define MATH_INLINE [[gnu::always_inline]] inline

namespace math {

template <class T> struct Identity {
  using Type = T;
};
/// A parameter of this type takes any number, and converts it.
template <class T> using Same = Identity<T>::Type;

template <class T> struct Format;

template <> struct Format<float> {
  using Bits = unsigned;
  static constexpr int fractionBits = 23, bias = 127;
};

template <> struct Format<double> {
  using Bits = unsigned long;
  static constexpr int fractionBits = 52, bias = 1023;
};

template <class T> using Bits = Format<T>::Bits;
template <class T> constexpr int fractionBits = Format<T>::fractionBits;
template <class T> constexpr int bias = Format<T>::bias;
template <class T> constexpr bool isSingle = sizeof(T) == 4;

template <class T> MATH_INLINE constexpr Bits<T> bitsOf(T x) { return __builtin_bit_cast(Bits<T>, x); }
template <class T> MATH_INLINE constexpr T fromBits(Bits<T> bits) { return __builtin_bit_cast(T, bits); }

template <class T, int power> constexpr T twoTo = fromBits<T>(Bits<T>(bias<T> + power) << fractionBits<T>);
template <class T> constexpr T infinity = __builtin_inff();
template <class T> constexpr T notANumber = __builtin_nanf("");
template <class T> constexpr T leastNormal = twoTo<T, 1 - bias<T>>;
template <class T> constexpr Bits<T> signBit = bitsOf(T(-0.0));
/// Adding this rounds a smaller number to an integer, which the low bits of the sum then hold.
template <class T> constexpr T shifter = T(1.5) * twoTo<T, fractionBits<T>>;

/// Both values are computed, so this is no branch.
template <class T> MATH_INLINE T choose(bool first, T ifFirst, Same<T> otherwise) {
  return first ? ifFirst : otherwise;
}

template <class T> MATH_INLINE T mulAdd(T a, Same<T> b, Same<T> c) {
#pragma clang fp contract(on)
  return a * b + c;
}

template <class T> MATH_INLINE T abs(T x) { return __builtin_elementwise_abs(x); }
template <class T> MATH_INLINE T sqrt(T x) { return __builtin_elementwise_sqrt(x); }
template <class T> MATH_INLINE T withSignOf(T x, T sign) { return __builtin_elementwise_copysign(x, sign); }
template <class T> MATH_INLINE T flipSign(T x, Bits<T> flip) { return fromBits<T>(bitsOf(x) ^ (flip & signBit<T>)); }
template <class T> MATH_INLINE bool hasSign(T x) { return (bitsOf(x) & signBit<T>) != 0; }

/// These keep a NaN.
template <class T> MATH_INLINE T atMost(T x, Same<T> most) { return choose(x > most, most, x); }
template <class T> MATH_INLINE T atLeast(T x, Same<T> least) { return choose(x < least, least, x); }
template <class T> MATH_INLINE T within(T x, Same<T> limit) { return atLeast(atMost(x, limit), -limit); }

/// `x` is not negative. A tie goes to the even integer.
template <class T> MATH_INLINE T nearestInteger(T x) {
  constexpr T whole = twoTo<T, fractionBits<T>>;
  return choose(x < whole, x + whole - whole, x);
}

/// Keeps this many significant bits.
template <int count, class T> MATH_INLINE constexpr T truncated(T x) {
  return fromBits<T>(bitsOf(x) & ~Bits<T>{0} << (fractionBits<T> + 1 - count));
}

/// Every second coefficient, from the first.
template <class T, class... Rest> MATH_INLINE T alternate(T x, T first, Rest... rest) {
  if constexpr (sizeof...(rest) < 2)
    return first;
  else
    return mulAdd([x](T, auto... later) { return alternate(x, later...); }(rest...), x, first);
}

/// The constant comes first. After the terms that matter most, a long one runs as two chains that need not wait for
/// each other.
template <int leading = 3, class T, class... Rest> MATH_INLINE T polynomial(T x, T first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0)
    return first;
  else if constexpr (leading > 0 || sizeof...(rest) < 5)
    return mulAdd(polynomial<leading - 1>(x, rest...), x, first);
  else
    return mulAdd(alternate(x * x, rest...), x, alternate(x * x, first, rest...));
}

/// The sum of two numbers, which has more digits than either.
template <class T> struct Pair {
  T high, low;
};

/// A constant, given in double precision and the rest.
template <class T, int highBits = fractionBits<T> + 1> constexpr Pair<T> split(double value, double rest) {
  const T high = truncated<highBits>(static_cast<T>(value));
  return {high, static_cast<T>(value - high + rest)};
}

/// Exact, if `large` is zero or no smaller than `small`.
template <class T> MATH_INLINE Pair<T> orderedSum(T large, Same<T> small) {
  const T sum = large + small;
  return {sum, large - sum + small};
}

template <class T> MATH_INLINE Pair<T> exactSum(T a, Same<T> b) {
  const T sum = a + b, part = sum - a;
  return {sum, (a - (sum - part)) + (b - part)};
}

/// Right to one and a half times the digits of `T`.
template <class T> MATH_INLINE Pair<T> product(T a, Pair<T> b) {
  constexpr int half = (fractionBits<T> + 1) / 2;
  const T aHigh = truncated<half>(a), bHigh = truncated<half>(b.high);
  return orderedSum(aHigh * bHigh, mulAdd(a - aHigh, bHigh, a * (b.high - bHigh + b.low)));
}

template <class T> MATH_INLINE T quotient(Pair<T> a, Pair<T> b) {
  const T inverse = 1 / b.high, estimate = a.high * inverse;
  const Pair<T> back = product(estimate, b);
  return mulAdd(a.high - back.high + (a.low - back.low), inverse, estimate);
}

} // namespace math
