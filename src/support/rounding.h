// Arithmetic in a stated rounding mode, as generated code asks it of the CPU runtime or of the device library.
#pragma once

#include <stdint.h>

namespace gridkiln {

enum class Rounding : uint32_t { Nearest, Zero, Down, Up, NearestAway };
enum class Arithmetic : uint32_t { Add, Multiply, Divide, Root, Fma, FromSigned, FromUnsigned };

} // namespace gridkiln
