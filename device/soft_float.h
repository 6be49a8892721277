// The functions that `fp128` operations become. A value is passed as its encoding.
#pragma once

using Bits = unsigned __int128;
using Word = unsigned long long;

/// Numbered as `llvm::RoundingMode`.
enum class Rounding { TowardZero, NearestEven, Up, Down, NearestAway };
/// The bits of an `fcmp` predicate.
enum class Relation { Equal = 1, Greater = 2, Less = 4, Unordered = 8 };

extern "C" {
Bits gridkiln_quad_add(Bits a, Bits b);
Bits gridkiln_quad_multiply(Bits a, Bits b);
Bits gridkiln_quad_fma(Bits a, Bits b, Bits c);
Bits gridkiln_quad_divide(Bits a, Bits b);
/// As `fmod`.
Bits gridkiln_quad_remainder(Bits a, Bits b);
Bits gridkiln_quad_sqrt(Bits a);
Bits gridkiln_quad_power(Bits a, int exponent);
/// To a whole number.
Bits gridkiln_quad_round(Bits a, Rounding rounding);
/// As `ldexp`.
Bits gridkiln_quad_scale(Bits a, int exponent);
/// The one that `frexp` gives.
int gridkiln_quad_exponent(Bits a);
Relation gridkiln_quad_compare(Bits a, Bits b);
/// significand * 2^exponent.
Bits gridkiln_quad_from_integer(Bits significand, int exponent);
/// From and to the narrower IEEE format with these field widths.
Bits gridkiln_quad_widen(Word a, int fractionBits, int exponentBits);
Word gridkiln_quad_narrow(Bits a, int fractionBits, int exponentBits);
}
