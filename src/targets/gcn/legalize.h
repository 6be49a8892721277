#pragma once

#include "compiler/compilation.h"
#include "targets/gcn/machine.h"

namespace gridkiln::gcn {

/// Rewrites all that has a meaning but that LLVM's AMDGPU back end would refuse or get wrong. It may leave calls for
/// `linkLibraries`. Running it on its own output changes nothing.
void legalize(compiler::Compilation &compilation, const Processor &processor);

/// Reports what is left after `legalize` that the back end cannot take.
void validate(compiler::Compilation &compilation, const Processor &processor);

} // namespace gridkiln::gcn
