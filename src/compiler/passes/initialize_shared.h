#pragma once

#include <llvm/IR/Module.h>

namespace gridkiln::compiler {

/// Shared memory starts with whatever was in it. So each kernel that reaches a shared variable with an initializer
/// begins by filling it, all threads together, and by waiting at a barrier. It leaves calls of the device library.
void initializeSharedMemory(llvm::Module &module);

} // namespace gridkiln::compiler
