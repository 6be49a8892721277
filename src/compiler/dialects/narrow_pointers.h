#pragma once

#include <llvm/IR/Module.h>

namespace gridkiln::compiler {

/// For code that keeps stack or shared addresses in 32 bits, with all ones for null. Where the module's layout has
/// wider pointers into one of these spaces, this makes each integer that becomes such a pointer a whole address again.
void restoreNarrowPointers(llvm::Module &module, llvm::ArrayRef<unsigned> spaces);

} // namespace gridkiln::compiler
