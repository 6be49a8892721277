#pragma once

#include <llvm/IR/Module.h>

namespace gridkiln::ptx {

/// Shared memory starts with whatever was in it. So each kernel that reaches a shared variable with an initializer
/// begins by filling it, all threads together, and by waiting at a barrier.
void initializeSharedMemory(llvm::Module &module);

} // namespace gridkiln::ptx
