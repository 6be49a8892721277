#pragma once

#include <llvm/IR/Module.h>

namespace gridkiln::frontend {

/// Gives the prelude's placeholders their meaning: `threadIdx` and its kin, atomics, and intrinsics declared by name.
void lowerPrelude(llvm::Module &module, bool flushDenormals);

} // namespace gridkiln::frontend
