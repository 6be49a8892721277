#pragma once

#include <llvm/IR/Module.h>

namespace gridkiln::compiler {

/// Code for AMD's GPUs keeps stack and shared addresses in 32 bits, with all ones for null. Where the module's layout
/// has wider ones than `source` had, this makes each integer that becomes such a pointer a whole address again.
void restoreNarrowPointers(llvm::Module &module, const llvm::DataLayout &source);

} // namespace gridkiln::compiler
