// PoCL 7.1 takes a barrier that is under a condition by running the first thread ahead of the others. In a block that
// is one thread wide it then runs that thread twice. It compiles for each width, so what is here folds away in any
// other.
#pragma once

#include <llvm/IR/Module.h>

namespace gridkiln::spirv {

/// Whether any of these barriers is under a condition or in a loop.
bool mayBePeeled(llvm::Function &kernel, llvm::ArrayRef<llvm::Instruction *> barriers);

/// Makes the kernel call a copy of itself in a block of that width, and returns the copy.
llvm::Function &copyForNarrowBlocks(llvm::Function &kernel);

/// PoCL puts barriers of its own into loops that all threads run alike. In a block of that width, each loop's exit is
/// made to seem to depend on the thread.
void disguiseLoops(llvm::Module &module);

} // namespace gridkiln::spirv
