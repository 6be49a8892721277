#pragma once

#include <llvm/IR/Module.h>

namespace gridkiln::compiler {

/// Gives every symbol that the module defines a name of letters, digits, `_` and `$` that the target has not reserved.
/// A name that is allowed already never changes.
void repairSymbolNames(llvm::Module &module, llvm::function_ref<bool(llvm::StringRef)> isReserved);

} // namespace gridkiln::compiler
