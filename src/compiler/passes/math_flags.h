#pragma once

#include "gridkiln/compiler.h"

#include <llvm/IR/Module.h>

namespace gridkiln::compiler {

/// Writes the job's floating-point options onto each instruction and function, where back ends look for them.
/// Fast math allows approximations, as nvcc's does; it does not assume away NaN or infinity, or reorder sums.
void applyMathFlags(llvm::Module &module, const Options &options);

} // namespace gridkiln::compiler
