#pragma once

#include <llvm/IR/Module.h>

namespace gridkiln::cpu {

/// Marks where a thread must let others run: where it may be polling for their writes, and where it may be counting on
/// its warp to move in step. Numbers the places at which lanes converge.
void insertYields(llvm::Module &module);

/// What a kernel and all that it may call do.
struct KernelTraits {
  bool waits = false; ///< Its threads need to be fibers.
  bool loops = false;
};

KernelTraits traitsOf(const llvm::Function &kernel);

} // namespace gridkiln::cpu
