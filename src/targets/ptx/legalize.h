#pragma once

#include "compiler/compilation.h"
#include "targets/ptx/architecture.h"

namespace gridkiln::ptx {

/// Rewrites all that has a meaning but that LLVM's NVPTX back end or ptxas would refuse or get wrong. It may leave
/// calls for `linkLibraries`. Running it on its own output changes nothing.
void legalize(compiler::Compilation &compilation, const Architecture &architecture);

/// Reports what is left after `legalize` that the back end or ptxas cannot take.
void validate(compiler::Compilation &compilation, const Architecture &architecture);

} // namespace gridkiln::ptx
