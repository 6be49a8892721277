#pragma once

#include <llvm/IR/Module.h>

namespace gridkiln::compiler {

/// Makes a generic pointer of every pointer into one of these address spaces. Their variables go to global memory, and
/// their functions and stack slots to space 0. SPIR-V's opaque types become pointers too. No pointer that lies in
/// memory may change its width by this.
void makeSpacesGeneric(llvm::Module &module, llvm::ArrayRef<unsigned> spaces);

} // namespace gridkiln::compiler
