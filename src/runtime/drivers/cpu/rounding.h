#pragma once

#include "runtime/drivers/cpu/abi.h"

namespace gridkiln::cpu {

/// A narrower result is right too if this one is narrowed in the same direction.
double roundedArithmetic(Arithmetic operation, Rounding rounding, double first, double second, double third);

/// The bits of `x` in a smaller binary format. `largest` is the bits of its greatest finite value.
std::uint32_t narrow(double x, Rounding rounding, int exponentBits, int fractionBits, std::uint32_t largest,
                     int saturate);

} // namespace gridkiln::cpu
