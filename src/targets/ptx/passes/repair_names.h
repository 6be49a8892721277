#pragma once

#include <llvm/IR/Module.h>

namespace gridkiln::ptx {

/// By ptxas, or by the names that the back end gives to parameters, frames and labels.
bool isReservedName(llvm::StringRef name);

/// Removes what ptxas cannot read from the text that the back end copies: file names, labels, inline assembly.
void repairCopiedText(llvm::Module &module);

} // namespace gridkiln::ptx
