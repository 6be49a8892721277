#pragma once

#include <llvm/IR/Module.h>

namespace gridkiln::spirv {

/// PoCL 7.1 gives a block's threads one copy of a stack slot unless it sees them store different values there, and it
/// misses some stores. So each slot of a kernel with a barrier starts with the thread's index. For the final IR.
void keepSlotsApart(llvm::Module &module);

} // namespace gridkiln::spirv
