#pragma once

#include "compiler/compilation.h"

namespace gridkiln::cpu {

/// For code that counts on waves of 64 lanes: defines the warp functions on pairs of warps.
void linkWideWaves(compiler::Compilation &compilation);

} // namespace gridkiln::cpu
