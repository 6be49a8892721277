#pragma once

#include <llvm/IR/Module.h>

namespace gridkiln::compiler {

/// Makes a generic pointer of every pointer into one of these address spaces. Their variables go to global memory, and
/// their stack slots to space 0. No pointer may change its width by that wherever it lies in memory.
void makeSpacesGeneric(llvm::Module &module, llvm::ArrayRef<unsigned> spaces);

} // namespace gridkiln::compiler
