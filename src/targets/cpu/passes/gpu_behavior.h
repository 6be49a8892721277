#pragma once

#include <llvm/IR/Module.h>

namespace gridkiln::cpu {

/// For where LLVM leaves the result open and kernels rely on what a GPU does: a float converts to an integer
/// with saturation, a shift by the width or more shifts everything out, and a function that may flush denormals does.
void matchGpuNumerics(llvm::Module &module);

/// Every scope becomes the system's, and every atomic access one that the back end has an instruction for.
void lowerAtomics(llvm::Module &module);

} // namespace gridkiln::cpu
