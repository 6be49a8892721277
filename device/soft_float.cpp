// IEEE binary128 arithmetic on integers, rounded to nearest with ties to even. Every operation works out its result
// exactly, or to more bits than needed with the rest OR-ed into the last ("sticky") bit, and rounds once in `pack`.
#include "soft_float.h"

namespace {

struct Format {
  int fractionBits;
  int exponentBits;

  constexpr int bias() const { return (1 << (exponentBits - 1)) - 1; }
  constexpr Bits hiddenBit() const { return Bits(1) << fractionBits; }
  constexpr Bits signBit() const { return hiddenBit() << exponentBits; }
  constexpr Bits infinity() const { return signBit() - hiddenBit(); }
};

constexpr Format quad = {112, 15};
constexpr Bits signBit = quad.signBit();
constexpr Bits infinity = quad.infinity();
constexpr Bits notANumber = infinity | quad.hiddenBit() >> 1;
constexpr Bits one = Bits(quad.bias()) << quad.fractionBits;
/// A quotient or root is worked out to this many bits: the significand's, two to round by, and a possible leading zero.
constexpr int workingBits = 117;

Bits magnitude(Bits x) { return x & ~signBit; }
bool isNegative(Bits x) { return (x & signBit) != 0; }
bool isZero(Bits x) { return magnitude(x) == 0; }
bool isInfinite(Bits x) { return magnitude(x) == infinity; }
bool isNan(Bits x) { return magnitude(x) > infinity; }
bool isFinite(Bits x) { return magnitude(x) < infinity; }

int leadingZeros(Bits x) { return __builtin_clzg(x, 128); }

Bits shiftSticky(Bits x, int count) {
  if (count >= 128) return Bits(x != 0);
  const Bits kept = x >> count;
  return kept | Bits(kept << count != x);
}

/// The magnitude significand * 2^exponent.
struct Number {
  Bits significand;
  int exponent;
};

/// Of a finite value. Unless it is zero, the significand's top bit is where binary128 has its hidden bit.
Number unpack(Bits x, Format format = quad) {
  const int field = int((x & format.infinity()) >> format.fractionBits);
  const Bits significand = (x & (format.hiddenBit() - 1)) | (field ? format.hiddenBit() : 0);
  const int shift = leadingZeros(significand) - leadingZeros(quad.hiddenBit());
  return {significand << shift, (field ? field : 1) - format.bias() - format.fractionBits - shift};
}

/// The encoding of the nearest magnitude.
Bits pack(Number number, Format format = quad) {
  if (number.significand == 0) return 0;
  const int zeros = leadingZeros(number.significand);
  const int field = number.exponent - zeros + 127 + format.bias();
  if (field > 2 * format.bias()) return format.infinity();
  const int subnormalShift = field < 1 ? 1 - field : 0;
  const Bits extended = shiftSticky(number.significand << zeros, 125 - format.fractionBits + subnormalShift);
  const Bits rounded = (extended + 1 + (extended >> 2 & 1)) >> 2;
  // The hidden bit, and a carry out of it, add to the exponent field.
  return (Bits(field + subnormalShift - 1) << format.fractionBits) + rounded;
}

/// A signed number with 256 bits of significand, which holds a product exactly.
struct Term {
  Bits high;
  Bits low;
  int exponent; ///< Of the lowest bit of `high`.
  Bits sign;
};

/// Terms start with their top bit at 125 or 126 of `high`, so that a sum cannot overflow.
Term term(Bits x) {
  const Number number = unpack(x);
  return {number.significand << 13, 0, number.exponent - 13, x & signBit};
}

Term product(Bits a, Bits b) {
  const Number x = unpack(a);
  const Number y = unpack(b);
  const Bits left = x.significand << 15;
  const Bits right = y.significand << 14;
  const auto lower = [](Bits value) { return Bits(Word(value)); };
  const Bits bottom = lower(left) * lower(right);
  const Bits first = (left >> 64) * lower(right) + (bottom >> 64);
  const Bits second = lower(left) * (right >> 64) + lower(first);
  return {(left >> 64) * (right >> 64) + (first >> 64) + (second >> 64), second << 64 | lower(bottom),
          x.exponent + y.exponent - 29 + 128, (a ^ b) & signBit};
}

Term atExponent(Term x, int exponent) {
  const int count = exponent - x.exponent;
  if (count == 0) return x;
  if (count >= 128) return {0, shiftSticky(x.high, count - 128) | Bits(x.low != 0), exponent, x.sign};
  return {x.high >> count, x.high << (128 - count) | shiftSticky(x.low, count), exponent, x.sign};
}

Bits pack(Term x) {
  if (x.high == 0) return x.sign | pack(Number{x.low, x.exponent - 128});
  const int zeros = leadingZeros(x.high);
  return x.sign | pack(Number{x.high << zeros | shiftSticky(x.low, 128 - zeros), x.exponent - zeros});
}

/// Of two terms that are not zero.
Bits sum(Term a, Term b) {
  const int exponent = a.exponent > b.exponent ? a.exponent : b.exponent;
  a = atExponent(a, exponent);
  b = atExponent(b, exponent);
  if (a.sign == b.sign)
    return pack(Term{a.high + b.high + Bits(a.low + b.low < a.low), a.low + b.low, exponent, a.sign});
  if (a.high == b.high && a.low == b.low) return 0;
  const bool aIsLarger = a.high != b.high ? a.high > b.high : a.low > b.low;
  const Term larger = aIsLarger ? a : b;
  const Term smaller = aIsLarger ? b : a;
  return pack(Term{larger.high - smaller.high - Bits(larger.low < smaller.low), larger.low - smaller.low, exponent,
                   larger.sign});
}

Bits convert(Bits x, Format from, Format to) {
  const Bits sign = x & from.signBit() ? to.signBit() : 0;
  const Bits size = x & (from.signBit() - 1);
  if (size > from.infinity()) return sign | to.infinity() | to.hiddenBit() >> 1;
  return sign | (size == from.infinity() ? to.infinity() : pack(unpack(x, from), to));
}

} // namespace

[[gnu::noinline]] Bits gridkiln_quad_add(Bits a, Bits b) {
  if (isNan(a) || isNan(b) || (isInfinite(a) && b == (a ^ signBit))) return notANumber;
  if (isZero(a) && isZero(b)) return a & b;
  if (isInfinite(a) || isZero(b)) return a;
  if (isInfinite(b) || isZero(a)) return b;
  return sum(term(a), term(b));
}

[[gnu::noinline]] Bits gridkiln_quad_multiply(Bits a, Bits b) {
  if (isNan(a) || isNan(b)) return notANumber;
  if (isInfinite(a) || isInfinite(b)) return isZero(a) || isZero(b) ? notANumber : ((a ^ b) & signBit) | infinity;
  return pack(product(a, b));
}

[[gnu::noinline]] Bits gridkiln_quad_fma(Bits a, Bits b, Bits c) {
  if (!isFinite(a) || !isFinite(b) || isZero(a) || isZero(b)) return gridkiln_quad_add(gridkiln_quad_multiply(a, b), c);
  if (!isFinite(c)) return isNan(c) ? notANumber : c;
  return isZero(c) ? gridkiln_quad_multiply(a, b) : sum(product(a, b), term(c));
}

[[gnu::noinline]] Bits gridkiln_quad_divide(Bits a, Bits b) {
  const Bits sign = (a ^ b) & signBit;
  if (isNan(a) || isNan(b) || (isInfinite(a) && isInfinite(b)) || (isZero(a) && isZero(b))) return notANumber;
  if (isInfinite(a) || isZero(b)) return sign | infinity;
  if (isInfinite(b)) return sign;
  const Number x = unpack(a);
  const Number y = unpack(b);
  Bits rest = x.significand;
  Bits quotient = 0;
  for (int step = 0; step < workingBits; ++step) {
    const bool fits = rest >= y.significand;
    quotient = quotient << 1 | Bits(fits);
    rest = (fits ? rest - y.significand : rest) << 1;
  }
  return sign | pack(Number{quotient | Bits(rest != 0), x.exponent - y.exponent - (workingBits - 1)});
}

[[gnu::noinline]] Bits gridkiln_quad_remainder(Bits a, Bits b) {
  if (!isFinite(a) || isNan(b) || isZero(b)) return notANumber;
  if (magnitude(a) < magnitude(b)) return a;
  const Number x = unpack(a);
  const Number y = unpack(b);
  Bits rest = x.significand;
  for (int exponent = x.exponent; exponent >= y.exponent; --exponent)
    rest = (rest >= y.significand ? rest - y.significand : rest) << 1;
  return (a & signBit) | pack(Number{rest, y.exponent - 1});
}

[[gnu::noinline]] Bits gridkiln_quad_sqrt(Bits a) {
  if (isZero(a) || a == infinity) return a;
  if (isNan(a) || isNegative(a)) return notANumber;
  const Number x = unpack(a);
  const int shift = 14 + (x.exponent & 1); // Makes the exponent even.
  Bits digits = x.significand << shift;
  Bits rest = 0;
  Bits root = 0;
  for (int step = 0; step < workingBits; ++step, digits <<= 2) {
    rest = rest << 2 | digits >> 126;
    const Bits trial = root << 2 | 1;
    root = root << 1 | Bits(rest >= trial);
    if (rest >= trial) rest -= trial;
  }
  return pack(Number{root | Bits(rest != 0), (x.exponent - shift) / 2 - (workingBits - 64)});
}

Bits gridkiln_quad_power(Bits a, int exponent) {
  Bits power = one;
  for (unsigned rest = exponent < 0 ? -unsigned(exponent) : exponent; rest != 0; rest >>= 1) {
    if (rest & 1) power = gridkiln_quad_multiply(power, a);
    a = gridkiln_quad_multiply(a, a);
  }
  return exponent < 0 ? gridkiln_quad_divide(one, power) : power;
}

Bits gridkiln_quad_round(Bits a, Rounding rounding) {
  const Bits sign = a & signBit;
  const Bits size = magnitude(a);
  const int exponent = int(size >> quad.fractionBits) - quad.bias();
  if (exponent >= quad.fractionBits) return a;
  // Encodings are ordered as their values are, so it is enough to compare and add those.
  const Bits unit = exponent < 0 ? one : quad.hiddenBit() >> exponent;
  const Bits half = exponent < 0 ? one - quad.hiddenBit() : unit >> 1;
  const Bits fraction = exponent < 0 ? size : size & (unit - 1);
  const Bits whole = size - fraction;
  bool up = false;
  if (rounding == Rounding::NearestEven) up = fraction > half || (fraction == half && (whole & unit));
  if (rounding == Rounding::NearestAway) up = fraction >= half;
  if (rounding == (sign ? Rounding::Down : Rounding::Up)) up = fraction != 0;
  return sign | (up ? whole + unit : whole);
}

Bits gridkiln_quad_scale(Bits a, int exponent) {
  if (!isFinite(a)) return a;
  constexpr int enough = 1 << 16;
  Number number = unpack(a);
  number.exponent += exponent > enough ? enough : exponent < -enough ? -enough : exponent;
  return (a & signBit) | pack(number);
}

int gridkiln_quad_exponent(Bits a) {
  return isFinite(a) && !isZero(a) ? unpack(a).exponent + quad.fractionBits + 1 : 0;
}

Relation gridkiln_quad_compare(Bits a, Bits b) {
  if (isNan(a) || isNan(b)) return Relation::Unordered;
  if (a == b || isZero(a | b)) return Relation::Equal;
  return (a < b) != isNegative(a | b) ? Relation::Less : Relation::Greater;
}

Bits gridkiln_quad_from_integer(Bits significand, int exponent) { return pack(Number{significand, exponent}); }

Bits gridkiln_quad_widen(Word a, int fractionBits, int exponentBits) {
  return convert(a, {fractionBits, exponentBits}, quad);
}

Word gridkiln_quad_narrow(Bits a, int fractionBits, int exponentBits) {
  return Word(convert(a, quad, {fractionBits, exponentBits}));
}
