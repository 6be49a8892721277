#pragma once

#include "compiler/compilation.h"

namespace gridkiln::spirv {

/// Brings a warp together wherever its lanes may pass values through volatile shared memory with no barrier between.
void keepLockstep(compiler::Compilation &compilation);

} // namespace gridkiln::spirv
