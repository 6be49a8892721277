#pragma once

#include <llvm/IR/Module.h>

namespace gridkiln::ptx {

/// Gives every symbol that the module defines a name that PTX allows. A name that is allowed already never changes.
void repairSymbolNames(llvm::Module &module);

/// Removes what ptxas cannot read from the text that the back end copies: file names, labels, inline assembly.
void repairCopiedText(llvm::Module &module);

} // namespace gridkiln::ptx
