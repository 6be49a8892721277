#pragma once

#include "compiler/compilation.h"

namespace gridkiln::compiler {

/// Replaces the intrinsics and library calls of every dialect that is not at home on the target with the portable set.
/// What has no equal there is refused if it outlives optimization. Notes the warp size that the code counts on.
void raiseDialects(Compilation &compilation);

} // namespace gridkiln::compiler
