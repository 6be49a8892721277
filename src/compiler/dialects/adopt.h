// The half of a dialect that is not its functions: scopes, launch bounds, address spaces and the ways to pass
// parameters. Each module of a job is brought to the portable form by itself, before any are linked.
#pragma once

#include "compiler/compilation.h"

namespace gridkiln::compiler {

/// By the triple, or without a GPU's triple by the marks of the kernels and the intrinsics that are called.
Dialect dialectOf(const llvm::Module &module);

/// While the module still has its own triple and attributes: scopes, launch bounds, wave sizes and inline assembly.
void adoptMarks(Compilation &compilation, llvm::Module &module, Dialect dialect);

/// Once the kernels are chosen: their parameters, the address spaces, and the target's triple and layout.
void adoptLayout(Compilation &compilation, llvm::Module &module, Dialect dialect);

} // namespace gridkiln::compiler
