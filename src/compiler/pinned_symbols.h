#pragma once

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Module.h>

namespace gridkiln::compiler {

/// The symbols that have uses which the IR does not show: those that assembly text names, and the variables in
/// `llvm.used` that the code reads and the host may write. Front ends also list much that no device needs.
llvm::SmallPtrSet<llvm::GlobalValue *, 8> pinnedSymbols(llvm::Module &module);

} // namespace gridkiln::compiler
