#pragma once

#include "compiler/compilation.h"
#include "targets/ptx/architecture.h"

namespace gridkiln::ptx {

/// Rewrites all that has a meaning but that LLVM's NVPTX back end or ptxas would refuse or get wrong. It may leave
/// calls for `linkLibraries`. Running it on its own output changes nothing.
void legalize(compiler::Compilation &compilation, const Architecture &architecture);

/// Reports what is left after `legalize` that the back end or ptxas cannot take.
void validate(compiler::Compilation &compilation, const Architecture &architecture);

/// The last step before code generation: spells out what the back end would drop or garble. Printed IR comes before
/// this, so that it stays plain enough for any device to run.
void prepareForBackEnd(llvm::Module &module, const Architecture &architecture);

/// The first step after it: removes the `.ftz` that it gives to bfloat instructions that have no such form.
void repairAssembly(std::string &code);

} // namespace gridkiln::ptx
