#pragma once

#include <llvm/IR/Module.h>

namespace gridkiln::spirv {

/// Leaves `byval` only on those of a kernel's parameters that are only read. The others are copied to the stack.
void copyByValueParameters(llvm::Module &module);

/// Leaves only plain types in signatures; anything else goes through memory. A kernel gets the parameters that the
/// OpenCL driver sets: global pointers, numbers, structs of words, and last its dynamic shared memory if it uses any.
void lowerSignatures(llvm::Module &module);

} // namespace gridkiln::spirv
