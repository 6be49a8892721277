#include "runtime/drivers/cpu/rounding.h"

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cmath>

namespace gridkiln::cpu {

double roundedArithmetic(Arithmetic operation, Rounding rounding, double first, double second, double third) {
  constexpr std::array modes = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD, FE_TONEAREST};
  // Volatile keeps the arithmetic between the two changes of mode.
  volatile double a = first, result = 0;
  std::fesetround(modes[static_cast<unsigned>(rounding)]);
  switch (operation) {
  case Arithmetic::Add:
    result = a + second;
    break;
  case Arithmetic::Multiply:
    result = a * second;
    break;
  case Arithmetic::Divide:
    result = a / second;
    break;
  case Arithmetic::Root:
    result = std::sqrt(a);
    break;
  case Arithmetic::Fma:
    result = std::fma(a, second, third);
    break;
  case Arithmetic::FromSigned:
    result = static_cast<double>(std::bit_cast<std::int64_t>(double{a}));
    break;
  case Arithmetic::FromUnsigned: {
    const volatile long double exact = static_cast<long double>(std::bit_cast<std::uint64_t>(double{a}));
    result = static_cast<double>(exact);
    break;
  }
  }
  std::fesetround(FE_TONEAREST);
  return result;
}

std::uint32_t narrow(double x, Rounding rounding, int exponentBits, int fractionBits, std::uint32_t largest,
                     int saturate) {
  const std::uint32_t signBit = 1U << (exponentBits + fractionBits);
  if (std::isnan(x)) return signBit - 1;
  const std::uint32_t sign = std::signbit(x) ? signBit : 0;
  if (std::isinf(x)) return sign | (saturate ? largest : largest + 1);

  const int lowestExponent = 2 - (1 << (exponentBits - 1));
  const int exponent = x == 0 ? lowestExponent : std::max(std::ilogb(x), lowestExponent);
  const double scaled = std::ldexp(std::fabs(x), fractionBits - exponent);
  std::uint64_t bits = (std::uint64_t(exponent - lowestExponent) << fractionBits) + std::uint64_t(scaled);
  const double rest = scaled - std::floor(scaled);
  const bool nearest = rounding == Rounding::Nearest || rounding == Rounding::NearestAway;
  const bool outward = rounding == (sign ? Rounding::Down : Rounding::Up);
  if (nearest ? rest > 0.5 || (rest == 0.5 && (rounding == Rounding::NearestAway || bits % 2)) : outward && rest > 0)
    ++bits;
  if (bits > largest) bits = saturate || !(nearest || outward) ? largest : largest + 1;
  return sign | bits;
}

} // namespace gridkiln::cpu
