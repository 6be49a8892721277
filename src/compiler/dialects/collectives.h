// What the raising pass asks of `device/collectives.cpp`.
#pragma once

#include <stdint.h>

namespace gridkiln {

enum class Combiner : uint32_t { Add, Multiply, Min, Max, And, Or, Xor };

/// Whose values a thread's result combines: everyone's, those up to its own, or those before it.
enum class Span : uint32_t { All, Inclusive, Exclusive };

} // namespace gridkiln
